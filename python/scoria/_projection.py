"""The forward projector, its adjoint, and the iterative solvers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import integer, text
from ._arrays import Operand, Output, operand, run_op
from ._device import DeviceLike
from ._errors import ArgumentError, ArgumentTypeError
from ._geometry import Geometry, batch_shape, beam_options, finite
from ._watch import Progress, watching


class Solution(NamedTuple):
    """What `solve` found."""

    volume: Any
    residual: float  # |Ax - b| / |b|, over all slices
    tv_weights: NDArray[np.float32] | None  # for "tv", that of each slice, or one for a cone beam


def _stack_shape(name: str, array: Operand, geometry: Geometry, side: str) -> tuple[int, ...]:
    leading = batch_shape(name, array.shape, geometry, side)
    if array.ndim > 3:
        raise ArgumentError(f"{name} has shape {array.shape}, want at most three dimensions")
    return leading


def _run(
    op: str, outputs: dict[str, Output], source: dict[str, Operand], g: Geometry, device: DeviceLike, **options: Any
) -> list[Any]:
    tables = {"angles": np.array(g._angles), "axis": np.array(g._axis)}
    beam = beam_options(len(g.volume_shape) == 3, g._source_distance, g._centre_row, g._first_slice)
    return run_op(op, outputs, {**source, **tables}, device, **beam, **options)


def project(volume: ArrayLike, geometry: Geometry, output: Operand | None = None, *, device: DeviceLike = None) -> Any:
    """Give the line integrals through a volume, by Joseph's method, in float32.

    The volume has the geometry's `volume_shape`, and the result its `sinogram_shape`. For a parallel or fan beam, both
    may have a leading dimension of slices.
    """
    slices = operand("volume", volume, np.float32)
    shape = _stack_shape("volume", slices, geometry, "volume_shape") + geometry.sinogram_shape
    return _run("project", {"sinograms": Output(shape, np.float32, output)}, {"slices": slices}, geometry, device)[0]


def backproject(
    sinograms: ArrayLike, geometry: Geometry, output: Operand | None = None, *, device: DeviceLike = None
) -> Any:
    """Apply the exact transpose of `project`. It filters nothing: for a reconstruction see `solve`."""
    rays = operand("sinograms", sinograms, np.float32)
    shape = _stack_shape("sinograms", rays, geometry, "sinogram_shape") + geometry.volume_shape
    outputs = {"slices": Output(shape, np.float32, output)}
    return _run("project_adjoint", outputs, {"sinograms": rays}, geometry, device)[0]


def solve(
    sinograms: ArrayLike,
    geometry: Geometry,
    solver: str = "sirt",
    *,
    iterations: int | None = None,
    nonnegative: bool = False,
    tv_weight: float | None = None,
    circle: bool = False,
    progress: Callable[[Progress], object] | None = None,
    output: Operand | None = None,
    device: DeviceLike = None,
) -> Solution:
    """Find the volume whose projections fit some sinograms, by iterations that stay on the device. Ctrl-C stops them.

    Args:
        sinograms: Line integrals, shaped as `project` gives them. A NaN is a ray that was not measured.
        geometry: Its volume should hold all of the object that the rays cross.
        solver: "sirt", "cgls", or "tv" for least squares with total variation.
        iterations: The default is 100 for "sirt", 20 for "cgls" and 300 for "tv".
        nonnegative: Keep every voxel at 0 or above. "cgls" cannot.
        tv_weight: How much "tv" smooths. The default suits each slice's scale and noise.
        circle: Hold the pixels that are more than half the detector's width from the axis at 0.
        progress: Is called after each iteration, on this thread. An exception from it stops the solver.
        output: Receives the volume.
        device: Where to run.
    """
    rays = operand("sinograms", sinograms, np.float32)
    leading = _stack_shape("sinograms", rays, geometry, "sinogram_shape")
    options = {"solver": text("solver", solver).decode(), "nonnegative": bool(nonnegative), "circle": bool(circle)}
    if iterations is not None:
        options["iterations"] = integer("iterations", iterations, least=1)
    if tv_weight is not None:
        (weight,) = finite("tv_weight", tv_weight)
        if weight <= 0:
            raise ArgumentError(f"tv_weight is {tv_weight}, want one above 0, or None to have it chosen")
        options["tv_weight"] = weight
    if progress is not None and not callable(progress):
        raise ArgumentTypeError(f"progress is a {type(progress).__name__}, want a function")

    residual, weights = np.empty(1, np.float32), np.empty(leading or 1, np.float32) if solver == "tv" else None
    outputs = {"slices": Output(leading + geometry.volume_shape, np.float32, output)}
    for name, array in ("residual", residual), ("tv_weights", weights):
        if array is not None:
            outputs[name] = Output(array.shape, np.float32, array)
    volume, *_ = _run("solve", outputs, {"sinograms": rays}, geometry, device, caller=watching(progress), **options)
    return Solution(volume, float(residual[0]), weights)
