"""Checks of the values that ctypes or NumPy would cut short without a word."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError, ArgumentTypeError

_INT64_MAX = 2**63 - 1


def integer(name: str, value: Any, least: int = -_INT64_MAX) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentTypeError(f"{name} is {value!r}, want an integer") from None
    if not least <= number <= _INT64_MAX:
        raise ArgumentError(f"{name} is {number}, want {f'at least {least}' if number < least else 'under 2**63'}")
    return number


def integers(name: str, values: Any, least: int = -_INT64_MAX) -> tuple[int, ...]:
    """Read a shape or a list of axes. As in NumPy, one number stands for a list of one."""
    listed = values if isinstance(values, Iterable) and getattr(values, "ndim", None) != 0 else [values]
    return tuple(integer(f"{name}[{i}]", value, least) for i, value in enumerate(listed))


def text(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise ArgumentTypeError(f"{name} is {value!r}, want a string")
    if "\0" in value:
        raise ArgumentError(f"{name} is {value!r}, which holds a null character")
    return value.encode(errors="replace")


def path(name: str, value: Any) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{name} is {value!r}, which holds a null character")
    return encoded


def convert(name: str, values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """Give contiguous, aligned data of a type, copying only if need be. No imaginary part or mask is dropped."""
    if np.ma.is_masked(values):
        raise ArgumentError(f"{name} has masked values: fill them first")
    array = np.asarray(values)
    if not np.can_cast(array.dtype, dtype, "same_kind"):
        raise ArgumentTypeError(f"{name} is of type {array.dtype}, want one that converts to {np.dtype(dtype)}")
    return np.require(array, dtype, ["C", "A"])
