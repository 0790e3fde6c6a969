"""Filtered backprojection, with the interface of silx.opencl.backprojection."""

from __future__ import annotations

import ctypes
import logging
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._angles import warn_of_degrees
from ._arguments import integers, text
from ._arrays import Operand, Output, convert, operand, transform
from ._device import DeviceLike
from ._errors import ArgumentError, Error, UnsupportedError
from ._library import Handle, call, call_for_list
from ._silx import Plan, choose_device
from ._sino_filter import FilterMethod, response

_logger = logging.getLogger("scoria")
_FLOAT32 = np.dtype(np.float32)

# silx's extra options that would move the slice, and those that only choose how it computes.
_OFFSETS, _IDLE_OPTIONS = ("gpu_offset_x", "gpu_offset_y"), ("use_numpy_fft", "use_textures")


def _extra_options(given: Mapping[str, Any] | None) -> dict[str, Any]:
    options = {"cutoff": 1.0, "use_numpy_fft": False, **dict.fromkeys(_OFFSETS, 0.0), **(given or {})}
    for name, value in options.items():
        if name in _OFFSETS and value != 0:
            raise UnsupportedError(
                f'extra option {name}={value!r} is not supported: grid="centred" puts the axis at the slice\'s middle'
            )
        if name not in ("cutoff", *_OFFSETS, *_IDLE_OPTIONS):
            raise UnsupportedError(f"extra option {name} is unknown, want cutoff or {' or '.join(_IDLE_OPTIONS)}")
    cutoff = options["cutoff"]
    if not isinstance(cutoff, numbers.Real) or not 1e-6 <= float(cutoff) <= 1e6:
        raise ArgumentError(f"extra option cutoff is {cutoff!r}, want a number from 1e-6 to 1e6, such as 0.8")
    return options


def _pair(name: str, shape: Sequence[int]) -> tuple[int, int]:
    sizes = integers(name, shape, least=1)
    if len(sizes) != 2:
        raise ArgumentError(f"{name} is {sizes}, want two dimensions")
    return sizes[0], sizes[1]


def _table(name: str, values: ArrayLike | None) -> NDArray[np.float64] | None:
    """Copy a number or a list of them."""
    if values is None:
        return None
    table = np.array(convert(name, values, np.float64), ndmin=1)
    if table.ndim != 1 or table.size == 0:
        raise ArgumentError(f"{name} has shape {table.shape}, want one dimension and at least one number")
    return table


def _to_c(table: NDArray[np.float64] | None) -> tuple[Any, int]:
    return (None, 0) if table is None else (table.ctypes.data_as(ctypes.POINTER(ctypes.c_double)), len(table))


class Backprojection(Plan):
    """Reconstructs slices from parallel-beam sinograms of one geometry, with the same results as silx.

    Each method takes a sinogram or a stack of them, of any real type and strides, and gives float32. A stack is
    faster than a loop, and on the host may be larger than the device's memory. A `DeviceArray` gives a `DeviceArray`.

    Args:
        sino_shape: (angles, bins).
        slice_shape: (height, width). The default is (bins, bins).
        axis_position: The rotation axis on the detector: one number, or one for each angle. The default is
            (bins - 1) / 2. Unlike in silx, 0 is a position like any other.
        angles: In radians. The default is a half turn in even steps, without its end.
        filter_name: "ram-lak" (the default), "shepp-logan", "cosine", "hamming", "hann", "tukey", "lanczos" or "none".
        profile: Time the kernels, for `log_profile`.
        device: A `Device`, or the name or index of one. The default is `get_device()`.
        grid: "silx" puts the axis at pixel (axis_position, axis_position), and "centred" at the slice's middle.
        padding: How rows are extended for the filter: "zero", or "edge" for an object wider than the detector.
        circle: Zero the pixels that are more than bins / 2 from the axis.
        method: "direct", or "fourier", which is faster for wide slices and differs by about 1% on noisy data.
        filter_response: A real frequency response in place of a named filter, as long as silx's `set_filter` takes.
        devicetype: "all", "gpu", "cpu" or "acc".
        deviceid: An index into `devices()`.
        extra_options: silx's. "cutoff" narrows the filter's window. The rest are accepted where they change nothing.
        ctx, platformid: Likewise.
    """

    use_textures = _use_textures = False  # rows are interpolated in full precision

    def __init__(
        self,
        sino_shape: Sequence[int],
        slice_shape: Sequence[int] | None = None,
        axis_position: ArrayLike | None = None,
        angles: ArrayLike | None = None,
        filter_name: str | None = None,
        profile: bool = False,
        *,
        device: DeviceLike = None,
        grid: str = "silx",
        padding: str = "zero",
        circle: bool = False,
        method: str = "direct",
        filter_response: ArrayLike | None = None,
        ctx: object = None,
        devicetype: str | None = "all",
        platformid: int | None = None,
        deviceid: int | None = None,
        extra_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.extra_options = _extra_options(extra_options)
        self.shape = self.num_projs, self.num_bins = _pair("sino_shape", sino_shape)
        self.slice_shape = (self.num_bins, self.num_bins) if slice_shape is None else _pair("slice_shape", slice_shape)
        axis, given_angles = _table("axis_position", axis_position), _table("angles", angles)
        if given_angles is not None and len(given_angles) != self.num_projs:
            raise ArgumentError(f"{len(given_angles)} angles, want {self.num_projs} for sino_shape {self.shape}")
        self._window = text("filter_name", filter_name or "").decode().lower().replace("ramlak", "ram-lak")
        self._options = options = _abi.FbpOptions(
            angle_count=self.num_projs,
            bins=self.num_bins,
            angles=_to_c(given_angles)[0],
            grid=text("grid", grid),
            padding=text("padding", padding),
            circle=bool(circle),
            method=text("method", method),
        )
        options.height, options.width = self.slice_shape
        options.axis, options.axis_count = _to_c(axis)
        self.device = choose_device(device, ctx, devicetype, platformid, deviceid)
        self.compiletime_workgroup_size = self.device._max_group_threads
        self._given_response = _table("filter_response", filter_response)
        self._handle = self._new_handle(self._window, self._given_response)
        if given_angles is not None:
            warn_of_degrees(given_angles)

        self.angles = np.linspace(0, np.pi, self.num_projs, False) if given_angles is None else given_angles.copy()
        self.axis_pos = (self.num_bins - 1) / 2 if axis is None else float(np.mean(axis))
        self.filter_name = filter_name or "ram-lak"
        self._arguments = {
            "sino_shape": self.shape,
            "slice_shape": self.slice_shape,
            "axis_position": axis,
            "angles": given_angles,
            "filter_name": filter_name,
            "profile": profile,
            "grid": grid,
            "padding": padding,
            "circle": circle,
            "method": method,
            "filter_response": self._given_response,
        }
        self.profile = False
        self.set_profiling(profile)
        if self.extra_options["cutoff"] != 1 and self._window not in ("", "ram-lak", "none"):
            self._set_response(self._response())

    def _new_handle(self, window: str, table: NDArray[np.float64] | None) -> Handle:
        options = _abi.FbpOptions.from_buffer_copy(self._options)
        options.filter = window.encode()
        options.response, options.response_count = _to_c(table)
        return Handle("scoria_fbp_create", self.device._handle, options)

    def _response(self) -> NDArray[np.float64]:
        """Give the filter in use, before its scale of pi / angles."""
        if self._given_response is not None:
            return self._given_response
        if self._window == "none":
            return np.full(self.sino_filter.sino_f_shape[-1], self.num_projs / np.pi)
        return response(self.num_bins, self._window or "ram-lak", float(self.extra_options["cutoff"]))

    def _set_response(self, table: NDArray[np.float64]) -> None:
        if self._handle.closed:
            raise Error("the plan has been closed")
        self._handle, self._given_response, self._window = self._new_handle("", table), table, ""
        self._arguments.update(filter_name=None, filter_response=table)
        self.reset_log()

    def _run(
        self,
        function: str,
        sino: ArrayLike,
        output: Operand | None,
        item_shape: tuple[int, int],
        plan: Handle | None = None,
    ) -> Any:
        stack = operand("sino", sino, _FLOAT32)
        if stack.shape[-2:] != self.shape:
            raise ArgumentError(f"sino has shape {stack.shape}, want {self.shape} or a stack of those")
        result = Output(stack.shape[:-2] + item_shape, _FLOAT32, output)
        return transform(function, plan or self._handle, self.device, result, stack, may_overlap=False)

    def filtered_backprojection(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Reconstruct sinograms [..., angles, bins] into slices [..., height, width]."""
        return self._run("scoria_fbp_run_tensors", sino, output, self.slice_shape)

    __call__ = filtered_backprojection

    def backprojection(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Backproject with no filter and no scaling."""
        return self._run("scoria_fbp_backproject_tensors", sino, output, self.slice_shape)

    @FilterMethod
    def sino_filter(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Filter the rows and scale them by pi / angles, ready for `backprojection`."""
        return self._run("scoria_fbp_filter_tensors", sino, output, self.shape)

    def filter_projections(self, sino: ArrayLike, rescale: bool = True) -> Any:
        """Give `sino_filter(sino)`, or with rescale=False the same without its factor of pi / angles."""
        if rescale or self._window == "none":
            return self.sino_filter(sino)
        unscaled = self._new_handle("", self._response() * self.num_projs / np.pi)
        return self._run("scoria_fbp_filter_tensors", sino, None, self.shape, unscaled)

    def set_profiling(self, value: bool = True) -> None:
        """Start timing the kernels, or stop and drop the times."""
        if bool(value) != self.profile:
            self.profile = bool(value)
            self.reset_log()

    def reset_log(self) -> None:
        """Drop the times so far."""
        call("scoria_set_profiling", self._handle, self.profile)

    def log_profile(self, stats: bool = False) -> list[str]:
        """Give each kernel's runs and total device time as lines of text, which also go to the logger "scoria".

        `stats` is silx's, and changes nothing.
        """
        steps = call_for_list("scoria_list_step_times", _abi.StepTime, self._handle)
        lines = [f"{step.name.decode():<40}{step.count:>8} runs{1e3 * step.seconds:>12.3f} ms" for step in steps]
        lines.append(f"{'total':<53}{1e3 * sum(step.seconds for step in steps):>12.3f} ms")
        _logger.info("%s", "\n".join(lines))
        return lines
