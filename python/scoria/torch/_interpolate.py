"""Three-nearest-neighbour interpolation, with PVCNN's interface."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from . import _onnx
from ._ops import define
from ._tensors import FLOATS_AND_DOUBLE, check, precision, run

_Results = tuple[Tensor, Tensor, Tensor]  # the output, and the neighbours' indices and weights


def _check(points: Tensor, centres: Tensor, features: Tensor) -> None:
    check("points_coords", points, ("B", "3", "N"), FLOATS_AND_DOUBLE)
    check("centers_coords", centres, ("B", "3", "M"), FLOATS_AND_DOUBLE)
    check("centers_features", features, ("B", "C", "M"), FLOATS_AND_DOUBLE)


def _results(points: Tensor, centres: Tensor, features: Tensor) -> _Results:
    _check(points, centres, features)
    batch, channels, count = features.shape[0], features.shape[1], points.shape[2]
    return (
        features.new_empty((batch, channels, count)),
        features.new_empty((batch, 3, count), dtype=torch.int32),
        features.new_empty((batch, 3, count), dtype=precision(points, centres, features)),
    )


def _fill(results: _Results, points: Tensor, centres: Tensor, features: Tensor) -> None:
    output, indices, weights = results
    outputs = {"output": output, "indices": indices, "weights": weights}
    run("interpolate", outputs, {"points": points, "centres": centres, "features": features}, floats=weights.dtype)


def _save(ctx: Any, inputs: tuple[Tensor, ...], output: _Results) -> None:
    _, indices, weights = output
    ctx.mark_non_differentiable(indices, weights)
    ctx.save_for_backward(indices, weights)
    ctx.centre_count = inputs[2].shape[2]


def _backward(ctx: Any, grad_output: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
    if not ctx.needs_input_grad[2]:
        return None, None, None
    return None, None, _interpolate_backward(grad_output, *ctx.saved_tensors, ctx.centre_count)


def _gradient(grad_output: Tensor, indices: Tensor, weights: Tensor, centre_count: int) -> Tensor:
    return grad_output.new_empty((grad_output.shape[0], grad_output.shape[1], centre_count))


def _fill_gradient(gradient: Tensor, grad_output: Tensor, indices: Tensor, weights: Tensor, centre_count: int) -> None:
    run(
        "interpolate_backward",
        {"grad_features": gradient},
        {"grad_output": grad_output, "indices": indices, "weights": weights},
        floats=precision(grad_output, weights),
        reproducible=torch.are_deterministic_algorithms_enabled(),
    )


_interpolate = define(
    "nearest_neighbor_interpolate(Tensor points, Tensor centers, Tensor features) -> (Tensor, Tensor, Tensor)",
    results=_results,
    fill=_fill,
    setup_context=_save,
    backward=_backward,
    onnx=_onnx.interpolate,
)
_interpolate_backward = define(
    "nearest_neighbor_interpolate_backward(Tensor grad_output, Tensor indices, Tensor weights, SymInt count) -> Tensor",
    results=_gradient,
    fill=_fill_gradient,
    autocast=False,
)


def nearest_neighbor_interpolate(
    points_coords: torch.Tensor, centers_coords: torch.Tensor, centers_features: torch.Tensor
) -> torch.Tensor:
    """Give each point the features of its three nearest centres, weighted by inverse squared distance.

    It computes in float64 if any input is of that type, and otherwise in float32. Only the features have a gradient,
    which follows `torch.use_deterministic_algorithms`.

    Args:
        points_coords: [B, 3, N]. Any rows after the third are ignored.
        centers_coords: [B, 3, M], likewise.
        centers_features: [B, C, M].

    Returns:
        [B, C, N], in the features' type. Autocast turns 16 bits into float32.
    """
    _check(points_coords, centers_coords, centers_features)
    return _interpolate(points_coords, centers_coords, centers_features)[0]
