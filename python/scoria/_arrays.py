"""NumPy arrays and device arrays on their way to and from an op."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._arguments import convert
from ._device import Device, DeviceLike, get_device
from ._device_array import DeviceArray
from ._errors import ArgumentError, ArgumentTypeError
from ._library import Handle, call, call_op

__all__ = ["Operand", "Output", "convert", "device_of", "operand", "run_op", "transform"]

Operand = Union[NDArray[Any], DeviceArray]


class Output(NamedTuple):
    """One of an op's results, and the caller's `output=` for it, if any."""

    shape: tuple[int, ...]
    dtype: DTypeLike
    given: Operand | None = None


def operand(name: str, values: ArrayLike, dtype: DTypeLike) -> Operand:
    """Convert a host array. One on a device must have the type already, or it would make the trip in silence."""
    if not isinstance(values, DeviceArray):
        return convert(name, values, dtype)
    if values.dtype != dtype:
        want = np.dtype(dtype).name
        raise ArgumentTypeError(f'{name} is of type {values.dtype}, want {want}: use to_device(array, "{want}")')
    return values


def device_of(arrays: Mapping[str, object], device: DeviceLike = None) -> Device:
    """Give the device to run on: the one asked for, or that of the device arrays, which must all be on it."""
    resident = {name: array for name, array in arrays.items() if isinstance(array, DeviceArray)}
    chosen = next(iter(resident.values())).device if resident and device is None else get_device(device)
    for name, array in resident.items():
        if array.device is not chosen:
            raise ArgumentError(
                f"{name} is on another device, {array.device!r}, and not on the call's, {chosen!r}: "
                "move it with to_device(array, device=...)"
            )
    return chosen


def _describe(array: Operand) -> _abi.Array:
    if isinstance(array, DeviceArray):
        return array._describe()
    return _abi.Array(array, array.ctypes.data, _abi.type_code(array.dtype), array.shape)


def _check_output(name: str, output: Output) -> None:
    given, dtype = output.given, np.dtype(output.dtype)
    if not isinstance(given, (np.ndarray, DeviceArray)):
        raise ArgumentTypeError(f"{name} is a {type(given).__name__}, want a numpy.ndarray or a scoria.DeviceArray")
    if given.dtype.newbyteorder("=") != dtype:
        raise ArgumentTypeError(f"{name} is of type {given.dtype}, want {dtype}")
    if given.shape != tuple(output.shape):
        raise ArgumentError(f"{name} has shape {given.shape}, want {tuple(output.shape)}")
    if isinstance(given, np.ndarray) and not given.flags.writeable:
        raise ArgumentError(f"{name} is read-only")


def _target(name: str, output: Output, inputs: Collection[object], device: Device) -> Operand:
    """Give what the library writes: the caller's output if it can, or else a new array where the inputs are."""
    given = output.given
    if given is None and any(isinstance(array, DeviceArray) for array in inputs):
        return DeviceArray(output.shape, output.dtype, device=device)
    if given is not None:
        _check_output(name, output)
        if isinstance(given, DeviceArray) or (given.flags.carray and given.dtype.isnative):
            return given
    return np.empty(output.shape, output.dtype)


def _deliver(output: Output, target: Operand) -> Operand:
    if isinstance(output.given, np.ndarray) and output.given is not target:
        output.given[...] = target
        return output.given
    return target


def run_op(
    op: str,
    outputs: Mapping[str, Output],
    inputs: Mapping[str, Operand | None],
    device: DeviceLike = None,
    /,
    **options: object,
) -> list[Any]:
    """Run an op of docs/c-api.md on inputs from `operand`, or `convert` for a table, and give its outputs in order.

    An output that the caller did not give is a `DeviceArray` if any input is. None leaves an optional input out.
    """
    chosen = device_of({**inputs, **{name: output.given for name, output in outputs.items()}}, device)
    targets = {name: _target(name, output, inputs.values(), chosen) for name, output in outputs.items()}
    arrays = {name: _describe(array) for name, array in {**targets, **inputs}.items() if array is not None}
    call_op(chosen._handle, op, arrays, **options)
    return [_deliver(output, targets[name]) for name, output in outputs.items()]


def transform(
    function: str, plan: Handle, device: Device, output: Output, source: Operand, *, may_overlap: bool
) -> Operand:
    """Run a function of a plan from one array to another, in the manner of `run_op`."""
    device_of({"the input": source, "output": output.given}, device)
    target = _target("output", output, [source], device)
    on_host = isinstance(target, np.ndarray) and isinstance(source, np.ndarray)
    if on_host and not may_overlap and np.may_share_memory(target, source):
        target = np.empty_like(target)
    dst, src = _describe(target), _describe(source)
    call(function, plan, _abi.Tensor().describe(dst), _abi.Tensor().describe(src))
    return _deliver(output, target)
