"""The projector and its adjoint, each the other's gradient."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._geometry import Geometry, batch_shape, beam_options
from ._ops import define
from ._tensors import FLOATS, check, run

# Both ops take the geometry in these plain values, after their tensor.
_GEOMETRY = (
    "int[] volume_shape, int[] sinogram_shape, float[] angles, float[] axis, float source_distance, "
    "float centre_row, int first_slice"
)


def _values(g: Geometry) -> tuple[Any, ...]:
    return g.volume_shape, g.sinogram_shape, g._angles, g._axis, g._source_distance, g._centre_row, g._first_slice


def _like(source: Tensor, shape: Sequence[int]) -> Tensor:
    return source.new_empty((*source.shape[: -len(shape)], *shape))


def _fill(op: str, output: str, source_name: str, result: Tensor, source: Tensor, *geometry: Any) -> None:
    volume_shape, _, angles, axis, *beam = geometry
    cone = len(volume_shape) == 3
    tables = {
        "angles": torch.tensor(angles, dtype=torch.float64, device="cpu"),
        "axis": torch.tensor(axis, dtype=torch.float64, device="cpu"),
    }
    # A call takes one cone-beam volume, or any number of slices.
    lead = (-1,) if cone else (1, -1)
    results = result.view(*lead, *result.shape[-len(volume_shape) :])
    sources = source.reshape(*lead, *source.shape[-len(volume_shape) :])
    for one_result, one_source in zip(results, sources):
        inputs = {source_name: one_source, **tables}
        run(op, {output: one_result}, inputs, as_stored=tuple(tables), **beam_options(cone, *beam))


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.geometry = inputs[1:]


_project: Any = define(
    f"project(Tensor volume, {_GEOMETRY}) -> Tensor",
    results=lambda volume, _, sinogram_shape, *rest: _like(volume, sinogram_shape),
    fill=lambda *arguments: _fill("project", "sinograms", "slices", *arguments),
    setup_context=_save,
    backward=lambda ctx, gradient: (_backproject(gradient, *ctx.geometry), *[None] * len(ctx.geometry)),
)
_backproject: Any = define(
    f"backproject(Tensor sinograms, {_GEOMETRY}) -> Tensor",
    results=lambda sinograms, volume_shape, *rest: _like(sinograms, volume_shape),
    fill=lambda *arguments: _fill("project_adjoint", "slices", "sinograms", *arguments),
    setup_context=_save,
    backward=lambda ctx, gradient: (_project(gradient, *ctx.geometry), *[None] * len(ctx.geometry)),
)


def _check(name: str, tensor: Tensor, geometry: Geometry, side: str) -> None:
    check(name, tensor, ("...",) * getattr(tensor, "ndim", 0), FLOATS)
    batch_shape(name, tensor.shape, geometry, side)


def project(volume: torch.Tensor, geometry: Geometry) -> torch.Tensor:
    """Give the line integrals through a batch of volumes. The gradient is `backproject`, to any order.

    Args:
        volume: [..., *geometry.volume_shape].
        geometry: A `scoria.Geometry`. It has no gradient.

    Returns:
        [..., *geometry.sinogram_shape], computed in float32.
    """
    _check("volume", volume, geometry, "volume_shape")
    return _project(volume, *_values(geometry))


def backproject(sinograms: torch.Tensor, geometry: Geometry) -> torch.Tensor:
    """Apply the exact transpose of `project`, which is also its gradient. It filters nothing.

    Args:
        sinograms: [..., *geometry.sinogram_shape].
        geometry: A `scoria.Geometry`. It has no gradient.

    Returns:
        [..., *geometry.volume_shape], computed in float32.
    """
    _check("sinograms", sinograms, geometry, "sinogram_shape")
    return _backproject(sinograms, *_values(geometry))
