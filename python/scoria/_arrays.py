"""NumPy arrays on their way to and from the library."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._errors import ArgumentError, ArgumentTypeError
from ._library import Handle, call


def convert(name: str, values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """Give contiguous, aligned data of a type, copying only if need be. No imaginary part or mask is dropped."""
    if np.ma.is_masked(values):
        raise ArgumentError(f"{name} has masked values: fill them first")
    array = np.asarray(values)
    if not np.can_cast(array.dtype, dtype, "same_kind"):
        raise ArgumentTypeError(f"{name} is of type {array.dtype}, want one that converts to {np.dtype(dtype)}")
    return np.require(array, dtype, ["C", "A"])


def _describe(array: NDArray[Any]) -> _abi.Array:
    return _abi.Array(array, array.ctypes.data, _abi.TYPES[array.dtype.name], array.shape)


def _check_output(output: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not isinstance(output, np.ndarray):
        raise ArgumentTypeError(f"output is a {type(output).__name__}, want a numpy.ndarray")
    if output.dtype.name != dtype.name:
        raise ArgumentTypeError(f"output is of type {output.dtype}, want {dtype}")
    if output.shape != shape:
        raise ArgumentError(f"output has shape {output.shape}, want {shape}")
    if not output.flags.writeable:
        raise ArgumentError("output is read-only")


def transform(
    function: str,
    plan: Handle,
    source: NDArray[Any],
    output: NDArray[Any] | None,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    *,
    may_overlap: bool,
) -> NDArray[Any]:
    """Run a function of a plan from one array to another, by way of a copy if it cannot write `output` itself."""
    if output is not None:
        _check_output(output, shape, dtype)
        is_plain = output.flags.carray and output.dtype.isnative
        if is_plain and (may_overlap or not np.may_share_memory(output, source)):
            call(function, plan, _describe(output), _describe(source))
            return output
    result = np.empty(shape, dtype)
    call(function, plan, _describe(result), _describe(source))
    if output is None:
        return result
    output[...] = result
    return output
