"""Filtered backprojection, with the interface of silx.opencl.backprojection."""

from __future__ import annotations

import ctypes
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._arguments import integers, text
from ._arrays import Operand, Output, convert, operand, transform
from ._device import DeviceLike
from ._errors import ArgumentError, UnsupportedError
from ._library import Handle, call, call_for_list
from ._silx import Plan, choose_device

_logger = logging.getLogger("scoria")
_FLOAT32 = np.dtype(np.float32)

# silx's extra options that change its result, with the values at which they do not.
_NEUTRAL_OPTIONS = {"cutoff": 1, "gpu_offset_x": 0, "gpu_offset_y": 0}


def _check_extra_options(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name != "use_numpy_fft" and (name not in _NEUTRAL_OPTIONS or value != _NEUTRAL_OPTIONS[name]):
            raise UnsupportedError(
                f"extra option {name}={value!r} is not supported: filter_response= takes any filter, "
                'and grid="centred" puts the axis at the middle of the slice'
            )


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
    faster than a loop, and may be larger than the device's memory.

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
        ctx, platformid, extra_options: Accepted where they would change nothing.
    """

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
        ctx: None = None,
        devicetype: str | None = "all",
        platformid: int | None = None,
        deviceid: int | None = None,
        extra_options: Mapping[str, Any] | None = None,
    ) -> None:
        _check_extra_options(extra_options or {})
        self.shape = self.num_projs, self.num_bins = _pair("sino_shape", sino_shape)
        self.slice_shape = (self.num_bins, self.num_bins) if slice_shape is None else _pair("slice_shape", slice_shape)
        axis, given_angles = _table("axis_position", axis_position), _table("angles", angles)
        response = _table("filter_response", filter_response)
        if given_angles is not None and len(given_angles) != self.num_projs:
            raise ArgumentError(f"{len(given_angles)} angles, want {self.num_projs} for sino_shape {self.shape}")
        window = text("filter_name", filter_name or "").lower()

        options = _abi.FbpOptions(
            angle_count=self.num_projs,
            bins=self.num_bins,
            angles=_to_c(given_angles)[0],
            filter=b"ram-lak" if window == b"ramlak" else window,
            grid=text("grid", grid),
            padding=text("padding", padding),
            circle=bool(circle),
            method=text("method", method),
        )
        options.height, options.width = self.slice_shape
        options.axis, options.axis_count = _to_c(axis)
        options.response, options.response_count = _to_c(response)
        self.device = choose_device(device, ctx, devicetype, platformid, deviceid)
        self._handle = Handle("scoria_fbp_create", self.device._handle, options)

        self.angles = np.linspace(0, np.pi, self.num_projs, endpoint=False) if given_angles is None else given_angles
        self.axis_pos = (self.num_bins - 1) / 2 if axis is None else float(np.mean(axis))
        self.filter_name = filter_name or "ram-lak"
        self._is_scaled = window != b"none"
        self._arguments = {
            "sino_shape": self.shape,
            "slice_shape": self.slice_shape,
            "axis_position": axis,
            "angles": None if given_angles is None else given_angles.copy(),
            "filter_name": filter_name,
            "profile": profile,
            "grid": grid,
            "padding": padding,
            "circle": circle,
            "method": method,
            "filter_response": response,
        }
        self.profile = False
        self.set_profiling(profile)

    def _run(self, function: str, sino: ArrayLike, output: Operand | None, item_shape: tuple[int, int]) -> Any:
        stack = operand("sino", sino, _FLOAT32)
        if stack.shape[-2:] != self.shape:
            raise ArgumentError(f"sino has shape {stack.shape}, want {self.shape} or a stack of those")
        result = Output(stack.shape[:-2] + item_shape, _FLOAT32, output)
        return transform(function, self._handle, self.device, result, stack, may_overlap=False)

    def filtered_backprojection(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Reconstruct sinograms [..., angles, bins] into slices [..., height, width]."""
        return self._run("scoria_fbp_run_tensors", sino, output, self.slice_shape)

    __call__ = filtered_backprojection

    def backprojection(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Backproject with no filter and no scaling."""
        return self._run("scoria_fbp_backproject_tensors", sino, output, self.slice_shape)

    def sino_filter(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        """Filter the rows and scale them by pi / angles, ready for `backprojection`."""
        return self._run("scoria_fbp_filter_tensors", sino, output, self.shape)

    def filter_projections(self, sino: ArrayLike, rescale: bool = True) -> Any:
        """Give `sino_filter(sino)`, or with rescale=False the same without its factor of pi / angles."""
        rows = self.sino_filter(sino)
        if not rescale and self._is_scaled:
            rows *= np.float32(self.num_projs / np.pi)
        return rows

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
