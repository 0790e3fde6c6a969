"""What the package uses of scoria.h, in ctypes."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, c_char, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p
from typing import Any, ClassVar

# The values of scoria_type, by the names that NumPy and PyTorch give the types.
TYPES = {
    "bool": 1,
    "int8": 2,
    "int16": 3,
    "int32": 4,
    "int64": 5,
    "uint8": 6,
    "uint16": 7,
    "uint32": 8,
    "uint64": 9,
    "float16": 10,
    "bfloat16": 11,
    "float32": 12,
    "float64": 13,
    "complex64": 14,
    "complex128": 15,
}


@functools.cache
def type_code(dtype: Any) -> int:
    """Give the scoria_type of a NumPy type, whose name NumPy is slow to work out."""
    return TYPES[dtype.name]


def c_list(element: Any, values: Any) -> ctypes.Array[Any]:
    return (element * len(values))(*values)  # type: ignore[no-any-return]


class Array(ctypes.Structure):
    """An array in host memory, or one that is `offset` bytes into a buffer. Only a `Tensor` can tell C of those."""

    buffer = offset = 0
    _fields_ = (("data", c_void_p), ("type", c_int32), ("rank", c_int32), ("shape", POINTER(c_int64)))

    def __init__(self, owner: object, address: int, type_code: int, shape: tuple[int, ...]) -> None:
        super().__init__(address, type_code, len(shape), c_list(c_int64, shape))
        self.owner = owner  # keeps the data alive


class Sized(ctypes.Structure):
    """A struct that opens with its own size."""

    _fields_: ClassVar[tuple[tuple[str, Any], ...]] = (("size", c_uint64),)

    def __init__(self, **fields: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


def _integers(*names: str) -> tuple[tuple[str, Any], ...]:
    return tuple((name, c_int64) for name in names)


class DeviceInfo(Sized):
    _fields_ = (
        ("index", c_int64),
        ("name", c_char * 256),
        ("driver", c_char * 256),
        ("uuid", c_char * 40),
        ("kind", c_char * 16),
        *_integers("memory_bytes", "has_float64", "max_group_threads"),
    )


class DeviceOptions(Sized):
    _fields_ = (("device", c_char_p), *_integers("cache_bytes", "validate", "submission_work"))


class DeviceUsage(Sized):
    _fields_ = _integers("used_bytes", "reserved_bytes", "cached_plans", "cached_bytes")


class StepTime(Sized):
    _fields_ = (("name", c_char * 64), ("count", c_int64), ("seconds", c_double))


class Tensor(Sized):
    _fields_ = (
        ("name", c_char_p),
        *_integers("type", "rank"),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
        ("buffer", c_uint64),
        ("offset", c_int64),
    )

    def describe(self, array: Array) -> Tensor:
        """Fill in all but the name. The array must outlive the call."""
        self.size, self.type, self.rank, self.shape = ctypes.sizeof(self), array.type, array.rank, array.shape
        self.data, self.buffer, self.offset = array.data, array.buffer, array.offset
        return self


class FbpOptions(Sized):
    _fields_ = (
        *_integers("angle_count", "bins", "height", "width"),
        ("angles", POINTER(c_double)),
        ("axis", POINTER(c_double)),
        ("axis_count", c_int64),
        ("grid", c_char_p),
        ("filter", c_char_p),
        ("response", POINTER(c_double)),
        ("response_count", c_int64),
        ("padding", c_char_p),
        ("circle", c_int64),
        ("method", c_char_p),
    )


class FftOptions(Sized):
    _fields_ = (
        ("type", c_int64),
        ("shape", POINTER(c_int64)),
        ("rank", c_int64),
        ("axes", POINTER(c_int64)),
        ("axis_count", c_int64),
        ("norm", c_char_p),
    )


class ReconArray(Sized):
    _fields_ = (
        ("name", c_char_p),
        *_integers("type", "rank"),
        ("shape", POINTER(c_int64)),
        ("chunk", POINTER(c_int64)),
        ("file", c_char_p),
    )


class ReconOptions(Sized):
    _fields_ = (
        ("scan", c_char_p),
        ("output", c_char_p),
        ("flags", POINTER(c_char_p)),
        ("flag_count", c_int64),
        ("arrays", POINTER(ReconArray)),
        ("array_count", c_int64),
        ("angles", POINTER(c_double)),
        ("angle_count", c_int64),
    )


RECON_EVENT, RECON_PROGRESS, RECON_READ, RECON_SLICES, RECON_DONE = range(1, 6)


class ReconMessage(Sized):
    _fields_ = (
        ("kind", c_int64),
        ("text", c_char_p),
        *_integers("done", "total", "array", "type", "rank"),
        *((name, c_int64 * 3) for name in ("shape", "start", "count")),
        ("bytes", c_int64),
    )


class GraphCacheOptions(Sized):
    _fields_ = (
        *_integers("capacity", "threshold", "offset_type"),
        ("edge_types", POINTER(c_int32)),
        *_integers("edge_type_count", "edge_positions", "max_keys"),
    )


class GraphCacheStats(Sized):
    _fields_ = (
        *_integers("queries", "misses", "vertices", "edges", "refusals", "refused"),
        *_integers("table_keys", "table_bytes", "uncounted"),
    )


_HANDLE, _NEW_HANDLE, _ARRAY, _INTEGERS = c_uint64, POINTER(c_uint64), POINTER(Array), POINTER(c_int64)
_TENSOR = POINTER(Tensor)
Watcher = ctypes.CFUNCTYPE(c_int32, c_void_p, c_int64, c_double, c_double)

# The arguments of each function that returns a status.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "scoria_close": (_HANDLE,),
    "scoria_list_devices": (_INTEGERS, POINTER(DeviceInfo), c_int64),
    "scoria_device_open": (_NEW_HANDLE, POINTER(DeviceOptions)),
    "scoria_device_get_info": (_HANDLE, POINTER(DeviceInfo)),
    "scoria_device_get_usage": (_HANDLE, POINTER(DeviceUsage)),
    "scoria_device_clear_cache": (_HANDLE,),
    "scoria_set_profiling": (_HANDLE, c_int32),
    "scoria_list_step_times": (_HANDLE, _INTEGERS, POINTER(StepTime), c_int64),
    "scoria_buffer_create": (_HANDLE, _NEW_HANDLE, c_int64),
    "scoria_buffer_write": (_HANDLE, c_void_p, c_int64, c_int64),
    "scoria_buffer_read": (_HANDLE, c_void_p, c_int64, c_int64),
    "scoria_call": (_HANDLE, c_char_p, _TENSOR, c_int64, c_char_p),
    "scoria_call_watched": (_HANDLE, c_char_p, _TENSOR, c_int64, c_char_p, Watcher, c_void_p),
    "scoria_fbp_create": (_HANDLE, _NEW_HANDLE, POINTER(FbpOptions)),
    "scoria_fbp_run_tensors": (_HANDLE, _TENSOR, _TENSOR),
    "scoria_fbp_filter_tensors": (_HANDLE, _TENSOR, _TENSOR),
    "scoria_fbp_backproject_tensors": (_HANDLE, _TENSOR, _TENSOR),
    "scoria_fft_create": (_HANDLE, _NEW_HANDLE, POINTER(FftOptions)),
    "scoria_fft_get_spectrum_shape": (_HANDLE, _INTEGERS, c_int64),
    "scoria_fft_forward_tensors": (_HANDLE, _TENSOR, _TENSOR),
    "scoria_fft_inverse_tensors": (_HANDLE, _TENSOR, _TENSOR),
    "scoria_recon_start": (_HANDLE, _NEW_HANDLE, POINTER(ReconOptions)),
    "scoria_recon_next": (_HANDLE, POINTER(ReconMessage)),
    "scoria_recon_transfer": (_HANDLE, c_void_p, c_int64),
    "scoria_graph_cache_create": (_HANDLE, _NEW_HANDLE, POINTER(GraphCacheOptions)),
    "scoria_graph_cache_get_stats": (_HANDLE, POINTER(GraphCacheStats)),
    "scoria_graph_query_start": (_HANDLE, _NEW_HANDLE, _ARRAY),
    "scoria_graph_query_wait": (_HANDLE, _INTEGERS),
    "scoria_graph_query_read": (_HANDLE, _ARRAY),
    "scoria_graph_replace_start": (_HANDLE, _ARRAY, _ARRAY, c_int64),
    "scoria_graph_replace_wait": (_HANDLE, _INTEGERS),
    "scoria_graph_replace_read": (_HANDLE, _ARRAY, _ARRAY, c_int64),
}
