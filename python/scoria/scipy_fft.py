"""A backend for scipy.fft, which runs its Fourier transforms on the default device.

    with scipy.fft.set_backend(scoria.scipy_fft):
        spectrum = scipy.fft.rfft2(image)

It has the complex, real and Hermitian transforms. SciPy keeps the rest: the cosine, sine and Hankel transforms, long
doubles, and doubles where the device has none.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Callable, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arguments import integer, integers
from ._arrays import Operand, device_of
from ._device_array import DeviceArray, to_device
from ._errors import ArgumentError, ArgumentTypeError
from ._fft import FFT

__all__: list[str] = []
__ua_domain__ = "numpy.scipy.fft"


class _Kind(NamedTuple):
    real: bool  # the plan's signal is
    inverse: bool  # the plan runs backwards
    hermitian: bool = False  # the spectrum is conjugated, which turns the direction round


_KINDS = {
    "fft": _Kind(real=False, inverse=False),
    "ifft": _Kind(real=False, inverse=True),
    "rfft": _Kind(real=True, inverse=False),
    "irfft": _Kind(real=True, inverse=True),
    "hfft": _Kind(real=True, inverse=True, hermitian=True),
    "ihfft": _Kind(real=True, inverse=False, hermitian=True),
}


class _AxisError(IndexError, ArgumentError):
    """SciPy raises an IndexError for `axis`, and a ValueError for `axes`."""


def _signal_type(dtype: np.dtype[Any], real: bool) -> np.dtype[Any] | None:
    """Give the plan's type, in the precision that SciPy would use, or None if that is past a double's."""
    if dtype.kind not in "biufc" or dtype.char in "gG":
        return None
    single = dtype.char in "efF"
    return np.dtype(("float32" if single else "float64") if real else ("complex64" if single else "complex128"))


def _lengths(kind: _Kind, shape: tuple[int, ...], s: Any, axes: Any) -> dict[int, int]:
    """Give the signal's length along each axis to transform, in the order of `axes`."""
    sizes, rank = None if s is None else integers("s", s), len(shape)
    if axes is None:
        axes = range(-(rank if sizes is None else len(sizes)), 0)
    listed = integers("axes", axes)
    if not all(-rank <= axis < rank for axis in listed):
        raise _AxisError(f"the axes are {listed}, but x has {rank} dimensions")
    lengths = {axis % rank: shape[axis] for axis in listed}
    if len(lengths) != len(listed):
        raise ArgumentError(f"the axes are {listed}, want each only once")
    if sizes is not None and len(sizes) != len(listed):
        raise ArgumentError(f"s is {sizes}, want a length for each of the axes {listed}")
    if sizes is not None:
        lengths = {axis: own if size == -1 else size for (axis, own), size in zip(lengths.items(), sizes)}
    elif kind.real and kind.inverse and listed:
        lengths[listed[-1] % rank] = 2 * (shape[listed[-1]] - 1)
    if any(length < 1 for length in lengths.values()):
        raise ArgumentError(f"invalid number of data points {tuple(lengths.values())}, want at least 1 on each axis")
    return lengths


def _fitted(x: NDArray[Any], shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Cut an array, or pad it with zeros, at the end of each axis."""
    common = tuple(slice(min(have, want)) for have, want in zip(x.shape, shape))
    if x[common].shape == shape:
        return x[common]
    padded = np.zeros(shape, dtype)
    padded[common] = x[common]
    return padded


def _run(kind: _Kind, plan: FFT, x: Operand, scale: float) -> Any:
    """Run a plan, with what it cannot do itself done on the host."""
    shape, dtype = (plan.shape_out, plan.dtype_out) if kind.inverse else (plan.shape, plan.dtype)
    transform = plan.ifft if kind.inverse else plan.fft
    if isinstance(x, DeviceArray):
        if x.shape == shape and x.dtype == dtype and scale == 1 and not kind.hermitian:
            return transform(x)
        return to_device(_run(kind, plan, x.get(), scale), device=x.device)
    source = _fitted(x, shape, dtype)
    result = transform(source.conj() if kind.hermitian and kind.inverse else source)
    if kind.hermitian and not kind.inverse:
        np.conjugate(result, out=result)
    if scale != 1:
        result *= scale
    return result


def _transform(kind: _Kind, x: Any, s: Any, axes: Any, norm: str | None) -> Any:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ArgumentError(f'norm is {norm!r}, want "backward", "ortho" or "forward"')
    array = x if isinstance(x, DeviceArray) else np.asarray(x)
    device, dtype = device_of({"x": array}), _signal_type(array.dtype, kind.real)
    if dtype is None or (dtype.char in "dD" and not device.info.has_float64):
        return NotImplemented
    if kind.real and not kind.inverse and array.dtype.kind == "c":
        raise ArgumentTypeError(f"x is of type {array.dtype}, want a real sequence")
    lengths = _lengths(kind, array.shape, s, axes)
    if not lengths:
        if kind.real:
            raise ArgumentError("axes is empty, want at least one")
        return array

    # A plan divides by N only when it runs backwards.
    divides = norm != "ortho" and (norm == "forward") == (kind.inverse == kind.hermitian)
    normalize = "ortho" if norm == "ortho" else "none" if kind.inverse and not divides else "rescale"
    scale = 1 / math.prod(lengths.values()) if divides and not kind.inverse else 1
    shape = [lengths.get(axis, size) for axis, size in enumerate(array.shape)]
    with FFT(shape, dtype, axes=list(lengths), normalize=normalize, device=device) as plan:
        return _run(kind, plan, array, scale)


def _one(
    kind: _Kind, x: Any, n: Any = None, axis: Any = -1, norm: Any = None, overwrite_x: Any = False, workers: Any = None
) -> Any:
    return _transform(kind, x, None if n is None else [integer("n", n, least=1)], [axis], norm)


def _many(
    kind: _Kind,
    x: Any,
    s: Any = None,
    axes: Any = None,
    norm: Any = None,
    overwrite_x: Any = False,
    workers: Any = None,
) -> Any:
    return _transform(kind, x, s, axes, norm)


def _two(kind: _Kind, x: Any, s: Any = None, axes: Any = (-2, -1), *rest: Any, **named: Any) -> Any:
    return _many(kind, x, s, axes, *rest, **named)


_BY_SUFFIX: dict[str, Callable[..., Any]] = {"": _one, "2": _two, "n": _many}
_FUNCTIONS = {
    name + suffix: functools.partial(function, kind)
    for name, kind in _KINDS.items()
    for suffix, function in _BY_SUFFIX.items()
}


def __ua_function__(method: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    function, named = _FUNCTIONS.get(method.__name__), dict(kwargs)
    plan = named.pop("plan", None)
    if function is None or plan is not None:
        return NotImplemented
    return function(*args, **named)
