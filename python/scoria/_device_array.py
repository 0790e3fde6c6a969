"""Arrays that stay in a device's memory between calls."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._arguments import convert, integer, integers
from ._device import Device, DeviceLike, Resource, get_device
from ._errors import ArgumentError, ArgumentTypeError
from ._library import Handle, call

_MAX_RANK = 64
_MAX_BYTES = 2**47  # an address space


def _element_type(dtype: DTypeLike) -> np.dtype[Any]:
    """Give the type in the machine's byte order."""
    name = np.dtype(dtype).name
    if name not in _abi.TYPES:
        raise ArgumentTypeError(f"the type is {name}, want a bool, an integer, or floats of at most 64 bits")
    return np.dtype(name)


class DeviceArray(Resource):
    """A contiguous array in a device's memory, which ops read and write with no transfer.

    `to_device` makes one from data, and this constructor one of zeros. Views share their array's memory, which is
    freed when the last of them is collected, or when any is closed.

    Args:
        shape: Its dimensions.
        dtype: A bool, integer, float or complex type.
        device: A `Device`, or the name or index of one. The default is `get_device()`.
    """

    def __init__(self, shape: Sequence[int] | int, dtype: DTypeLike = "float32", *, device: DeviceLike = None) -> None:
        self._shape, self._dtype, self._offset = integers("shape", shape, least=0), _element_type(dtype), 0
        if self.ndim > _MAX_RANK or self.nbytes > _MAX_BYTES:
            raise ArgumentError(f"shape is {self.shape}, want at most {_MAX_RANK} dimensions and {_MAX_BYTES} bytes")
        self._device = get_device(device)
        self._handle = Handle("scoria_buffer_create", self._device._handle, self.nbytes)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def device(self) -> Device:
        return self._device

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def get(self) -> NDArray[Any]:
        """Download the elements into a new NumPy array."""
        array = np.empty(self._shape, self._dtype)
        call("scoria_buffer_read", self._handle, array.ctypes.data, self._offset, array.nbytes)
        return array

    def set(self, values: ArrayLike) -> None:
        """Upload new elements, of the same shape."""
        array = convert("values", values, self._dtype)
        if array.shape != self._shape:
            raise ArgumentError(f"values has shape {array.shape}, want {self._shape}")
        call("scoria_buffer_write", self._handle, array.ctypes.data, self._offset, array.nbytes)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("a DeviceArray reaches NumPy only as a copy")
        return np.asarray(self.get(), dtype)

    def reshape(self, *shape: Any) -> DeviceArray:
        """Give a view in another shape. As in NumPy, one dimension may be -1."""
        sizes = integers("shape", shape[0] if len(shape) == 1 else shape, least=-1)
        known = math.prod(size for size in sizes if size != -1)
        full = tuple(self.size // max(known, 1) if size == -1 else size for size in sizes)
        if sizes.count(-1) > 1 or math.prod(full) != self.size:
            raise ArgumentError(f"cannot view shape {self._shape} as {sizes}")
        return self._view(full, 0)

    def __len__(self) -> int:
        if not self._shape:
            raise ArgumentTypeError("an array with no dimensions has no length")
        return self._shape[0]

    def __getitem__(self, index: int | slice) -> DeviceArray:
        """Give a view of one index, or of a run of them, in the first dimension."""
        item_shape = self._shape[1:]
        item_bytes = math.prod(item_shape) * self._dtype.itemsize
        if not isinstance(index, slice):
            place = range(len(self))[integer("a DeviceArray's index", index)]
            return self._view(item_shape, place * item_bytes)
        chosen = range(len(self))[index]
        if chosen.step != 1:
            raise ArgumentError(
                f"the step is {chosen.step}, want 1, since a DeviceArray is contiguous: index its get()"
            )
        return self._view((len(chosen), *item_shape), chosen.start * item_bytes)

    def __repr__(self) -> str:
        state = "closed" if self._handle.closed else f"on {self._device.info.name}"
        return f"<scoria.DeviceArray {self._shape} {self._dtype}, {state}>"

    def _view(self, shape: tuple[int, ...], offset: int) -> DeviceArray:
        view = object.__new__(DeviceArray)
        vars(view).update(vars(self), _shape=shape, _offset=self._offset + offset)
        return view

    def _describe(self) -> _abi.Array:
        described = _abi.Array(self, 0, _abi.type_code(self._dtype), self._shape)
        described.buffer, described.offset = self._handle.value, self._offset
        return described


def to_device(array: ArrayLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> DeviceArray:
    """Copy an array, of any strides and byte order, to a device.

    Args:
        array: Anything that NumPy takes. A `DeviceArray` that is as asked for already is returned as it is.
        dtype: Convert to this type. The default is the array's own. Ops convert host arrays, but not these.
        device: A `Device`, or the name or index of one. The default is a `DeviceArray`'s own, then `get_device()`.
    """
    if isinstance(array, DeviceArray):
        device = array.device if device is None else get_device(device)
        if device is array.device and (dtype is None or _element_type(dtype) == array.dtype):
            return array
    host = np.asanyarray(array)
    host = convert("array", host, _element_type(host.dtype if dtype is None else dtype))
    resident = DeviceArray(host.shape, host.dtype, device=device)
    resident.set(host)
    return resident
