"""The arrays that a reconstruction reads and writes a box at a time."""

from __future__ import annotations

import os
from ctypes import c_int64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._arguments import convert, integers
from ._device_array import DeviceArray
from ._errors import ArgumentError, ArgumentTypeError
from ._library import Handle, call

_TYPE_NAMES = {code: name for name, code in _abi.TYPES.items()}


def _box(message: _abi.ReconMessage) -> tuple[tuple[slice, ...], tuple[int, ...]]:
    counts = tuple(message.count[: message.rank])
    return tuple(slice(start, start + count) for start, count in zip(message.start, counts)), counts


def file_of(array: object) -> str | None:
    """Give the file behind a memory map or an h5py dataset."""
    name = getattr(array, "filename", None) or getattr(getattr(array, "file", None), "filename", None)
    return os.fspath(name) if isinstance(name, (str, os.PathLike)) and os.path.isfile(name) else None


class Source:
    """A part of a scan: anything with a shape that gives arrays for a tuple of slices, or that NumPy takes."""

    def __init__(self, name: str, values: Any) -> None:
        sliceable = hasattr(values, "shape") and hasattr(values, "__getitem__") and not isinstance(values, DeviceArray)
        self.name, self.values = name, values if sliceable else np.asarray(values)
        self.shape = integers(f"the shape of {name}", self.values.shape, least=0)
        own = getattr(self.values, "dtype", None)
        if not isinstance(own, np.dtype):
            own = np.asarray(self.values[(slice(0, 1),) * len(self.shape)]).dtype
        if own.kind not in "biuf":
            raise ArgumentTypeError(f"{name} is of type {own}, want a path or an array of real numbers")
        self.dtype = np.dtype(own.name if own.name in _abi.TYPES else "float64")

    def describe(self) -> _abi.ReconArray:
        described = _abi.ReconArray(name=self.name.encode(), type=_abi.type_code(self.dtype), rank=len(self.shape))
        described.shape = _abi.c_list(c_int64, self.shape)
        chunks = getattr(self.values, "chunks", None)
        if isinstance(chunks, tuple) and len(chunks) == len(self.shape) and all(isinstance(n, int) for n in chunks):
            described.chunk = _abi.c_list(c_int64, chunks)
        if file := file_of(self.values):
            described.file = os.fsencode(file)
        return described

    def give(self, job: Handle, message: _abi.ReconMessage) -> None:
        box, counts = _box(message)
        part = convert(self.name, self.values[box], self.dtype)
        if part.shape != counts:
            raise ArgumentError(f"{self.name} gave shape {part.shape} for {box}, want {counts}")
        call("scoria_recon_transfer", job, part.ctypes.data, part.nbytes)


class Target:
    """The volume: the caller's array, or a new one once the job has told its shape."""

    def __init__(self, given: Any, sources: list[Source]) -> None:
        self.volume = given
        assignable = isinstance(given, DeviceArray) or (hasattr(given, "__setitem__") and hasattr(given, "shape"))
        if given is not None and not (assignable and isinstance(getattr(given, "dtype", None), np.dtype)):
            raise ArgumentTypeError(f"output is a {type(given).__name__}, want a path or an array with a NumPy dtype")
        if isinstance(given, np.ndarray) and not given.flags.writeable:
            raise ArgumentError("output is read-only")
        for source in sources:
            both = isinstance(given, np.ndarray) and isinstance(source.values, np.ndarray)
            if given is source.values or (both and np.may_share_memory(given, source.values)):
                raise ArgumentError(f"output overlaps {source.name}")

    def take(self, job: Handle, message: _abi.ReconMessage) -> None:
        shape, dtype = tuple(message.shape[: message.rank]), np.dtype(_TYPE_NAMES[message.type])
        if self.volume is None:
            self.volume = np.empty(shape, dtype)
        volume, (box, counts) = self.volume, _box(message)
        if tuple(volume.shape) != shape:
            raise ArgumentError(f"output has shape {tuple(volume.shape)}, want {shape}")
        if volume.dtype.name != dtype.name:
            raise ArgumentTypeError(f"output is of type {volume.dtype}, want {dtype}: see the keyword dtype")
        if not message.bytes:  # the first box, which comes before the work
            return
        in_place = isinstance(volume, np.ndarray) and volume.flags.c_contiguous and volume.dtype.isnative
        slices: NDArray[Any] = volume[box] if in_place else np.empty(counts, dtype)
        call("scoria_recon_transfer", job, slices.ctypes.data, slices.nbytes)
        if isinstance(volume, DeviceArray):
            volume[box[0]].set(slices)
        elif not in_place:
            volume[box] = slices
