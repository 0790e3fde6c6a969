"""PyTorch tensors on their way to and from the library."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch

from .. import _abi
from .._device import get_device
from .._errors import ArgumentError, ArgumentTypeError
from .._library import call_op

_TYPES = {getattr(torch, name): code for name, code in _abi.TYPES.items() if hasattr(torch, name)}

HALVES = (torch.float16, torch.bfloat16)
FLOATS = (torch.float32, *HALVES)  # for an op that would give float64 only the accuracy of float32
FLOATS_AND_DOUBLE = (*FLOATS, torch.float64)
INTEGERS = (torch.int64, torch.int32)


def type_code(name: str, dtype: torch.dtype) -> int:
    if not isinstance(dtype, torch.dtype) or dtype not in _TYPES:
        raise ArgumentTypeError(f"{name} is {dtype!r}, want one of PyTorch's bool, integer or float types")
    return _TYPES[dtype]


def check(name: str, tensor: torch.Tensor, dimensions: Sequence[str], dtypes: Sequence[torch.dtype]) -> None:
    """Check what has to hold before a result can be allocated. The library checks the sizes."""
    if not isinstance(tensor, torch.Tensor):
        raise ArgumentTypeError(f"{name} is a {type(tensor).__name__}, want a torch.Tensor")
    if tensor.layout != torch.strided:
        raise ArgumentTypeError(f"{name} is a {tensor.layout} tensor, want a dense one")
    if tensor.dtype not in dtypes:
        raise ArgumentTypeError(f"{name} is of type {tensor.dtype}, want {' or '.join(map(str, dtypes))}")
    if tensor.dim() != len(dimensions):
        raise ArgumentError(f"{name} has shape {list(tensor.shape)}, want [{', '.join(dimensions)}]")


def describe(tensor: torch.Tensor | None, dtype: torch.dtype | None = None) -> _abi.Array | None:
    """Describe a tensor's data as a contiguous host array of a type, copying only if need be."""
    if tensor is None:
        return None
    if tensor.is_meta:
        raise ArgumentTypeError("got a tensor on the meta device, want one with data")
    host = tensor.detach().to("cpu", dtype or tensor.dtype).resolve_neg().contiguous()
    return _abi.Array(host, host.data_ptr(), _TYPES[host.dtype], tuple(host.shape))


def allocate(shape: Sequence[int], dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Make a host tensor for the library to fill."""
    return torch.empty(shape, dtype=dtype, device="cpu")


def precision(*tensors: torch.Tensor) -> torch.dtype:
    """Give the type to compute in: float64 if any of the tensors is, and otherwise float32."""
    return torch.float64 if any(tensor.dtype == torch.float64 for tensor in tensors) else torch.float32


def run(
    op: str,
    outputs: Mapping[str, torch.Tensor],
    inputs: Mapping[str, torch.Tensor | None],
    *,
    floats: torch.dtype = torch.float32,
    as_stored: Sequence[str] = (),
    **options: object,
) -> None:
    """Run an op of docs/c-api.md on the default device, from and to tensors anywhere.

    The library sees each floating-point tensor as of type `floats`, but for the inputs named in `as_stored`.
    """

    def seen_as(name: str, tensor: torch.Tensor) -> torch.dtype:
        return floats if tensor.is_floating_point() and name not in as_stored else tensor.dtype

    filled = {name: _on_host(tensor, seen_as(name, tensor)) for name, tensor in outputs.items()}
    tensors = {**filled, **inputs}
    arrays = {name: describe(tensor, seen_as(name, tensor)) for name, tensor in tensors.items() if tensor is not None}
    call_op(get_device()._handle, op, arrays, **options)
    for name, tensor in outputs.items():
        if filled[name] is not tensor:
            tensor.copy_(filled[name])


def _on_host(output: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Give the output itself if the library can fill it, or else a tensor to fill in its place."""
    is_direct = output.device.type == "cpu" and output.dtype == dtype and output.is_contiguous()
    return output if is_direct else allocate(output.shape, dtype)
