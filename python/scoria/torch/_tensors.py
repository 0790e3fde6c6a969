"""PyTorch tensors on their way to and from the library."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from .. import _abi
from .._errors import ArgumentError, ArgumentTypeError

_TYPES = {getattr(torch, name): code for name, code in _abi.TYPES.items() if hasattr(torch, name)}

# float64 is refused, since the ops would give it the accuracy of float32.
FLOATS = (torch.float32, torch.float16, torch.bfloat16)
INTEGERS = (torch.int64, torch.int32)


def type_code(name: str, dtype: torch.dtype) -> int:
    if not isinstance(dtype, torch.dtype) or dtype not in _TYPES:
        raise ArgumentTypeError(f"{name} is {dtype!r}, want one of PyTorch's bool, integer or float types")
    return _TYPES[dtype]


def check(name: str, tensor: torch.Tensor, dimensions: Sequence[str], dtypes: Sequence[torch.dtype]) -> None:
    """Check what has to hold before a result can be allocated. The library checks the sizes."""
    if not isinstance(tensor, torch.Tensor):
        raise ArgumentTypeError(f"{name} is a {type(tensor).__name__}, want a torch.Tensor")
    if tensor.layout != torch.strided or tensor.is_meta:
        raise ArgumentTypeError(f"{name} is a {tensor.layout} tensor on {tensor.device}, want a dense one with data")
    if tensor.dtype not in dtypes:
        raise ArgumentTypeError(f"{name} is of type {tensor.dtype}, want {' or '.join(map(str, dtypes))}")
    if tensor.dim() != len(dimensions):
        raise ArgumentError(f"{name} has shape {list(tensor.shape)}, want [{', '.join(dimensions)}]")


def describe(tensor: torch.Tensor | None, dtype: torch.dtype | None = None) -> _abi.Array | None:
    """Describe a tensor's data as a contiguous host array of a type, copying only if need be."""
    if tensor is None:
        return None
    host = tensor.detach().to("cpu", dtype or tensor.dtype).resolve_neg().contiguous()
    return _abi.Array(host, host.data_ptr(), _TYPES[host.dtype], tuple(host.shape))


def allocate(shape: Sequence[int], dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Make a host tensor for the library to fill."""
    return torch.empty(shape, dtype=dtype, device="cpu")
