"""The filter of a `Backprojection`, with the interface of silx.opencl.sinofilter."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, Callable, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import convert
from ._errors import ArgumentError, UnsupportedError

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._backprojection import Backprojection


def padded_length(bins: int) -> int:
    """Give the least multiple of 4 that is at least twice the bins, and has no prime factor above 7."""
    return next(4 * n for n in itertools.count((bins + 1) // 2) if pow(2 * 3 * 5 * 7, n.bit_length(), n) == 0)


def response(bins: int, name: str, cutoff: float) -> NDArray[np.float64]:
    """Give a named filter's frequency response. As in silx, `cutoff` narrows a window, and cuts nothing off."""
    length = padded_length(bins)
    kernel = np.zeros(length // 2 + 1)
    kernel[0], kernel[1::2] = 1 / 4, -1 / (np.pi * np.arange(1, len(kernel), 2)) ** 2
    k = np.arange(len(kernel))
    stretched, offset = k / length / cutoff, np.minimum(1, (2 * k + 1) / (length - 1))
    window = {
        "ram-lak": np.ones(len(k)),
        "shepp-logan": np.sinc(stretched),
        "cosine": np.cos(np.pi * stretched),
        "hamming": 0.54 + 0.46 * np.cos(2 * np.pi * stretched),
        "hann": 0.5 + 0.5 * np.cos(2 * np.pi * stretched),
        "tukey": 0.5 - 0.5 * np.cos(np.pi * np.minimum(1, 2 * (1 - offset) / cutoff)),
        "lanczos": np.sinc(offset),
    }[name]
    window[0] = 1
    return np.asarray(np.fft.hfft(kernel)[: len(kernel)] * window, np.float64)


class SinoFilter:
    """A plan's filter. Call it to filter the rows and scale them by pi / angles, ready for `backprojection`."""

    def __init__(self, plan: Backprojection, run: Callable[..., Any]) -> None:
        self._plan, self._run = plan, run
        self.sino_shape = self.n_angles, self.dwidth = plan.shape
        self.dwidth_padded = padded_length(self.dwidth)
        self.sino_padded_shape = self.n_angles, self.dwidth_padded
        self.sino_f_shape = self.n_angles, self.dwidth_padded // 2 + 1
        self.filter_name, self.extra_options = plan.filter_name, plan.extra_options

    def __call__(self, sino: ArrayLike, output: Operand | None = None) -> Any:
        return self._run(self._plan, sino, output)

    filter_sino = __call__

    @property
    def filter_f(self) -> NDArray[np.complex64]:
        """A copy of the response in use, with its scale."""
        return (self._plan._response() * np.pi / self.n_angles).astype(np.complex64)

    def set_filter(self, h_filt: ArrayLike, normalize: bool = True) -> None:
        """Replace the frequency response by one of `sino_f_shape[-1]` values, which `normalize` scales by pi / angles.

        It may be of a complex type, but must be real to rounding, as that of any symmetric filter is.
        """
        given = convert("h_filt", h_filt, np.complex128).ravel()
        if given.size != self.sino_f_shape[-1]:
            raise ArgumentError(f"h_filt has {given.size} values, want {self.sino_f_shape[-1]} for {self.dwidth} bins")
        if not np.isfinite(given).all():
            raise ArgumentError("h_filt holds a NaN or an infinity")
        if np.abs(given.imag).max() > 1e-6 * np.abs(given).max():
            raise UnsupportedError("h_filt has an imaginary part, but only symmetric filters are supported")
        self._plan._set_response(given.real * (1 if normalize else self.n_angles / np.pi))


class FilterMethod:
    """Makes a method of a plan into a `SinoFilter`. One is made at each use, so that the plan is in no cycle."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    @overload
    def __get__(self, plan: None, owner: type) -> Callable[..., Any]: ...

    @overload
    def __get__(self, plan: Backprojection, owner: type) -> SinoFilter: ...

    def __get__(self, plan: Backprojection | None, owner: type) -> Callable[..., Any]:
        return self._method if plan is None else SinoFilter(plan, self._method)
