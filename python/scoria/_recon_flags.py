"""Between `recon`'s keywords and the command's flags, which the library parses and checks."""

from __future__ import annotations

import numbers
import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ._arguments import convert, integers, path
from ._errors import ArgumentError, ArgumentTypeError

# What stands between the items of a tuple, where it is no colon.
_SEPARATORS = {"slice_shape": "x", "shard": "/"}
# A number is in metres. From these on it was far more likely meant in mm or um.
_IMPLAUSIBLE_METRES = {"pixel_size": 0.01, "detector_distance": 10, "source_distance": 10}


def _number(name: str, value: object) -> str:
    if value is None:  # an open end
        return ""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    raise ArgumentTypeError(f"{name} is or holds {value!r}, want a number or a string")


def _skipped(value: Any) -> str:
    listed = list(value) if isinstance(value, Iterable) and getattr(value, "ndim", None) != 0 else [value]
    if any(isinstance(item, (bool, np.bool_)) for item in listed):
        raise ArgumentTypeError("skip holds True or False, want the projections' numbers: see numpy.flatnonzero")
    return ",".join(map(str, integers("skip", listed, least=0)))


def _sweep(value: Any) -> str:
    """A tuple is (first, last, step), and anything else lists the axes."""
    axes = convert("sweep", value, np.float64)
    if isinstance(value, tuple) and axes.shape == (3,):
        first, last, step = axes
        valid = first == last or step <= last - first
    elif not isinstance(value, tuple) and axes.ndim == 1 and axes.size > 1:
        first, last, step = axes[0], axes[-1], (axes[-1] - axes[0]) / (axes.size - 1)
        valid = np.allclose(np.diff(axes), step, rtol=0, atol=1e-3)
    else:
        valid = False
    if not valid:
        raise ArgumentError(
            f"sweep is {value!r}, want a tuple (first, last, step) whose step fits, or a list of evenly spaced axes"
        )
    return ":".join(_number("sweep", number) for number in (first, last, step))


def _spell(name: str, value: Any) -> bytes | str:
    """Write a keyword's value as the command line has it."""
    if isinstance(value, (str, bytes, os.PathLike)):
        return path(name, value)
    if name == "dtype":
        return str(np.dtype(value).name)
    if name == "skip":
        return _skipped(value)
    if name == "sweep":
        return _sweep(value)
    if name in ("rows", "columns", "projections") and not isinstance(value, (tuple, slice, range)):
        raise ArgumentTypeError(f"{name} is a {type(value).__name__}, want a slice, a range or a tuple (start, stop)")
    if name in _IMPLAUSIBLE_METRES:
        metres = _number(name, value)
        if not isinstance(value, (bool, np.bool_)) and value >= _IMPLAUSIBLE_METRES[name]:
            raise ArgumentError(f'{name} is {metres}, which would be metres: give it with its unit, as in "{metres}mm"')
        return metres + "m"
    if isinstance(value, (slice, range)):
        value = (value.start, value.stop) if value.step in (None, 1) else (value.start, value.stop, value.step)
    if isinstance(value, Iterable) and getattr(value, "ndim", None) != 0:
        return _SEPARATORS.get(name, ":").join(_number(name, item) for item in value)
    return _number(name, value)


def to_flags(keywords: Mapping[str, object]) -> list[bytes]:
    """None leaves a flag out, so that its default is the command's."""
    spelt = {name: _spell(name, value) for name, value in keywords.items() if value is not None}
    if spelt.get("skip") == "":
        del spelt["skip"]
    return [f"--{name.replace('_', '-')}=".encode() + os.fsencode(value) for name, value in spelt.items()]


_FLAG = re.compile(r"(?<![\w/.-])--([a-z][a-z-]*)(?: (auto|all|columns|deg|rad|fbp|\d[\d:.-]*\b)(?![\w-]))?")


def in_keywords(message: str, keywords: Collection[str], switches: Collection[str]) -> str:
    """Put the keyword in place of each flag that a message names."""

    def keyword(found: re.Match[str]) -> str:
        name, value = found[1].replace("-", "_"), found[2]
        if name not in keywords:
            return found[0]
        if name in switches and not message[found.end() :].startswith(":"):  # a colon opens a fault in its value
            return f"{name}=True" + found[0][found.end(1) - found.start() :]
        return name if value is None else f"{name}={value}" if value.isdigit() else f'{name}="{value}"'

    return re.sub(r"=True (?=[a-z_]+=)", "=True, ", _FLAG.sub(keyword, message))
