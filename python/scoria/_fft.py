"""Fourier transforms, with the interface of silx.math.fft."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_int64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._arguments import integers, text
from ._arrays import Operand, Output, operand, transform
from ._device import DeviceLike
from ._errors import ArgumentError, ArgumentTypeError, UnsupportedError
from ._library import Handle, call
from ._silx import Plan, choose_device

_SPECTRUM_TYPES = {
    "float32": "complex64",
    "complex64": "complex64",
    "float64": "complex128",
    "complex128": "complex128",
}


class FFT(Plan):
    """A plan for the Fourier transforms of one shape, of any lengths. Results follow NumPy's fftn and rfftn.

    Args:
        shape: Of a signal.
        dtype: Of a signal: float32, float64, complex64 or complex128. A spectrum is complex, of the same precision.
        template: An array whose shape and dtype replace those two.
        shape_out: The shape of a spectrum. It follows from the rest, so it is only checked.
        axes: Those to transform; the default is all. A real signal's spectrum has n // 2 + 1 frequencies along the
            last one listed.
        normalize: "rescale" (the inverse divides by N), "ortho" or "none".
        fast_math: Accepted. There is one set of kernels, with full accuracy.
        device: A `Device`, or the name or index of one. The default is `get_device()`.
        backend, ctx, choose_best_device, num_threads, check_alignment: Those of silx's backends. They change nothing.
    """

    def __init__(
        self,
        shape: Sequence[int] | int | None = None,
        dtype: DTypeLike | None = None,
        template: NDArray[Any] | None = None,
        shape_out: Sequence[int] | int | None = None,
        axes: Sequence[int] | int | None = None,
        normalize: str = "rescale",
        fast_math: bool = False,
        *,
        device: DeviceLike = None,
        backend: str | None = None,
        ctx: object = None,
        choose_best_device: bool = True,
        num_threads: int = 1,
        check_alignment: bool = False,
    ) -> None:
        if template is not None:
            if not hasattr(template, "dtype"):
                raise ArgumentTypeError(f"template is a {type(template).__name__}, want an array")
            shape, dtype = template.shape, template.dtype
        if shape is None:
            raise ArgumentError("give shape and dtype, or template")
        type_name = np.dtype(dtype).name  # with no dtype, float64, as in silx
        if type_name not in _SPECTRUM_TYPES:
            raise ArgumentTypeError(f"dtype is {type_name}, want one of {', '.join(_SPECTRUM_TYPES)}")
        self.shape = integers("shape", shape, least=0)
        self.dtype = self.dtype_in = np.dtype(type_name)
        self.dtype_out = np.dtype(_SPECTRUM_TYPES[type_name])
        self.real_transform = self.dtype.kind == "f"
        self.normalize, self.fast_math = normalize, fast_math
        self.backend = "vulkan" if backend is None else text("backend", backend).decode().lower()
        self.num_threads, self.check_alignment = num_threads, check_alignment
        rank = len(self.shape)
        listed = tuple(range(rank)) if axes is None else integers("axes", axes)
        if rank and not listed:
            raise ArgumentError("axes is empty, want at least one, or None for all")

        options = _abi.FftOptions(type=_abi.TYPES[type_name], norm=text("normalize", normalize))
        options.shape, options.rank = _abi.c_list(c_int64, self.shape), rank
        options.axes, options.axis_count = _abi.c_list(c_int64, listed), len(listed)
        self.device = choose_device(device, ctx)
        self._handle = Handle("scoria_fft_create", self.device._handle, options)

        spectrum_shape = (c_int64 * rank)()
        call("scoria_fft_get_spectrum_shape", self._handle, spectrum_shape, rank)
        self.shape_out: tuple[int, ...] = tuple(spectrum_shape)
        self.axes = tuple(axis % rank for axis in listed)
        if shape_out is not None and integers("shape_out", shape_out) != self.shape_out:
            raise UnsupportedError(
                f"shape_out is {shape_out}, but the spectrum has shape {self.shape_out}: "
                "for a longer transform, plan the longer shape and pad the signal with numpy.pad"
            )
        self._arguments = {"shape": self.shape, "dtype": type_name, "axes": self.axes, "normalize": normalize}
        self._arguments.update(backend=backend, num_threads=num_threads, check_alignment=check_alignment)

    def fft(self, array: ArrayLike, output: Operand | None = None, do_async: bool = False) -> Any:
        """Transform a signal. `output` may be `array`. Without one, a `DeviceArray` gives a `DeviceArray`.

        The result is complete on return whatever `do_async` says, as it is for silx's host arrays.
        """
        signal, spectrum = operand("array", array, self.dtype), Output(self.shape_out, self.dtype_out, output)
        return transform("scoria_fft_forward_tensors", self._handle, self.device, spectrum, signal, may_overlap=True)

    def ifft(self, array: ArrayLike, output: Operand | None = None, do_async: bool = False) -> Any:
        """Transform a spectrum back, in the manner of `fft`."""
        spectrum, signal = operand("array", array, self.dtype_out), Output(self.shape, self.dtype, output)
        return transform("scoria_fft_inverse_tensors", self._handle, self.device, signal, spectrum, may_overlap=True)
