"""The ops of networks on point clouds, with the interfaces of PVCNN and PointNet++."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._arguments import integer
from .._errors import ArgumentError, ArgumentTypeError
from . import _points_onnx
from ._ops import define
from ._tensors import FLOATS_AND_DOUBLE, INTEGERS, check, precision, run

# What no device takes more of. The library has each device's own limits, but sees a result only once it is allocated.
_MOST_POINTS = 2**25
_MOST_RESOLUTION = 645

_SYMBOLS = getattr(torch, "SymInt", ())  # PyTorch 1.13 has none


def _size(name: str, value: Any, least: int, most: int) -> Any:
    """Check a size, unless a tracer has made it a symbol."""
    if isinstance(value, _SYMBOLS):
        return value
    if isinstance(value, Tensor) and torch.jit.is_tracing():
        value = int(value)  # such a trace can keep only a constant here, and this makes it warn
    number = value if isinstance(value, int) else integer(name, value)
    if not least <= number <= most:
        raise ArgumentError(f"{name} is {number}, want {least} to {most}")
    return number


def _fill_samples(indices: Tensor, coords: Tensor, count: int) -> None:
    run("furthest_point_sample", {"indices": indices}, {"coords": coords}, floats=precision(coords))


_furthest_point_indices = define(
    "furthest_point_indices(Tensor coords, SymInt count) -> Tensor",
    results=lambda coords, count: coords.new_empty((coords.shape[0], count), dtype=torch.int32),
    fill=_fill_samples,
)


def _ball_slots(centres: Tensor, points: Tensor, radius: float, count: int) -> Tensor:
    return centres.new_empty((centres.shape[0], centres.shape[2], count), dtype=torch.int32)


def _fill_balls(indices: Tensor, centres: Tensor, points: Tensor, radius: float, count: int) -> None:
    if not radius >= 0:
        raise ArgumentError(f"radius is {radius}, want 0 or more")
    radius = min(max(radius, 1e-300), 1e300)  # the library takes neither 0 nor infinity, and these square to them
    inputs = {"centres": centres, "points": points}
    run("ball_query", {"indices": indices}, inputs, floats=precision(centres, points), radius=radius)


_ball_query = define(
    "ball_query(Tensor centers, Tensor points, float radius, SymInt count) -> Tensor",
    results=_ball_slots,
    fill=_fill_balls,
    onnx=_points_onnx.ball_query,
)


def _three_slots(target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    return target.new_empty(target.shape), target.new_empty(target.shape, dtype=torch.int32)


def _fill_three(results: tuple[Tensor, Tensor], target: Tensor, source: Tensor) -> None:
    outputs = {"distances": results[0], "indices": results[1]}
    run("three_nn", outputs, {"target": target, "source": source}, floats=precision(target, source))


_three_nn = define(
    "three_nn(Tensor target, Tensor source) -> (Tensor, Tensor)",
    results=_three_slots,
    fill=_fill_three,
    onnx=_points_onnx.three_nn,
)


class _LinearPair:
    """Two ops that are linear in their first argument and each other's gradient, so any derivative exists.

    Both then take the tensors that say where the features go. `collect` reads features at those places. `spread` adds
    features into them, and takes as its last argument how many there are along an axis.
    """

    def __init__(
        self,
        names: tuple[str, str],
        where: tuple[str, ...],
        collected: Callable[[Tensor], Any],
        *,
        axes: int = 1,
        onnx: tuple[Callable[..., Tensor] | None, Callable[..., Tensor] | None],
    ) -> None:
        self._where, self._collected, self._axes = where, collected, axes
        tensors = ", ".join(f"Tensor {name}" for name in ("features", *where))
        self.collect = define(
            f"{names[0]}({tensors}) -> Tensor",
            results=self._empty_collected,
            fill=lambda output, *arguments: self._fill(names[0], output, *arguments),
            setup_context=self._save,
            backward=self._collect_backward,
            autocast=not names[0].endswith("_backward"),
            onnx=onnx[0],
        )
        self.spread = define(
            f"{names[1]}({tensors}, SymInt size) -> Tensor",
            results=self._empty_spread,
            fill=lambda output, *arguments: self._fill(names[1], output, *arguments[:-1]),
            setup_context=self._save,
            backward=self._spread_backward,
            autocast=not names[1].endswith("_backward"),
            onnx=onnx[1],
        )

    def _empty_collected(self, features: Tensor, *where: Tensor) -> Tensor:
        return features.new_empty((*features.shape[:2], *self._collected(where[0])))

    def _empty_spread(self, features: Tensor, *arguments: Any) -> Tensor:
        return features.new_empty((*features.shape[:2], *[arguments[-1]] * self._axes))

    def _fill(self, name: str, output: Tensor, features: Tensor, *where: Tensor) -> None:
        source, result = ("grad_output", "grad_features") if name.endswith("_backward") else ("features", "output")
        run(
            name,
            {result: output},
            {source: features, **dict(zip(self._where, where))},
            floats=precision(features, *where),
            reproducible=torch.are_deterministic_algorithms_enabled(),
        )

    def _save(self, ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[1 : 1 + len(self._where)])
        ctx.size = inputs[0].shape[2]

    def _collect_backward(self, ctx: Any, grad_output: Tensor) -> tuple[Tensor | None, ...]:
        gradient = self.spread(grad_output, *self._constants(ctx), ctx.size) if ctx.needs_input_grad[0] else None
        return gradient, *[None] * len(self._where)

    def _spread_backward(self, ctx: Any, grad_output: Tensor) -> tuple[Tensor | None, ...]:
        gradient = self.collect(grad_output, *self._constants(ctx)) if ctx.needs_input_grad[0] else None
        return gradient, *[None] * len(self._where), None

    @staticmethod
    def _constants(ctx: Any) -> list[Tensor]:
        return [tensor.detach() for tensor in ctx.saved_tensors]


_gather = _LinearPair(
    ("gather", "gather_backward"), ("indices",), lambda indices: indices.shape[1:], onnx=(_points_onnx.pick, None)
).collect
_grouping = _LinearPair(
    ("grouping", "grouping_backward"), ("indices",), lambda indices: indices.shape[1:], onnx=(_points_onnx.pick, None)
).collect
_three_interpolate = _LinearPair(
    ("three_interpolate", "three_interpolate_backward"),
    ("indices", "weights"),
    lambda indices: indices.shape[1:2],
    onnx=(_points_onnx.three_interpolate, None),
).collect
_trilinear_devoxelize = _LinearPair(
    ("trilinear_devoxelize", "trilinear_devoxelize_backward"),
    ("coords",),
    lambda coords: coords.shape[2:],
    axes=3,
    onnx=(_points_onnx.trilinear_devoxelize, None),
).collect
_avg_voxelize = _LinearPair(
    ("avg_voxelize_backward", "avg_voxelize"),
    ("coords",),
    lambda coords: coords.shape[2:],
    axes=3,
    onnx=(None, _points_onnx.avg_voxelize),
).spread


def furthest_point_sample(coords: Tensor, num_samples: int) -> Tensor:
    """Pick points that are spread over each cloud: point 0, and then always the one furthest from those taken.

    Ties go to the lowest index, so once every distinct position has been taken, the rest are point 0.

    Args:
        coords: [B, 3, N].
        num_samples: M.

    Returns:
        Their coordinates, [B, 3, M]. The gradient goes to the points that were picked.
    """
    check("coords", coords, ("B", "3", "N"), FLOATS_AND_DOUBLE)
    indices = _furthest_point_indices(coords.detach(), _size("num_samples", num_samples, 0, _MOST_POINTS))
    return _gather(coords, indices)


def ball_query(centers_coords: Tensor, points_coords: Tensor, radius: float, num_neighbors: int) -> Tensor:
    """List the first points, in order of index, that are nearer to each centre than a radius.

    Args:
        centers_coords: [B, 3, M].
        points_coords: [B, 3, N].
        radius: A point at exactly this distance is outside.
        num_neighbors: U.

    Returns:
        [B, M, U], int32. Slots after the last hit repeat the first, or are 0 if there is none.
    """
    check("centers_coords", centers_coords, ("B", "3", "M"), FLOATS_AND_DOUBLE)
    check("points_coords", points_coords, ("B", "3", "N"), FLOATS_AND_DOUBLE)
    if not isinstance(radius, (int, float, numbers.Real)):
        raise ArgumentTypeError(f"radius is {radius!r}, want a number")
    count = _size("num_neighbors", num_neighbors, 0, _MOST_POINTS)
    return _ball_query(centers_coords.detach(), points_coords.detach(), float(radius), count)


def gather(features: Tensor, indices: Tensor) -> Tensor:
    """Take the features [B, C, N] of the points at indices [B, M], giving [B, C, M]."""
    check("features", features, ("B", "C", "N"), FLOATS_AND_DOUBLE)
    check("indices", indices, ("B", "M"), INTEGERS)
    return _gather(features, indices)


def grouping(features: Tensor, indices: Tensor) -> Tensor:
    """Take the features [B, C, N] of each centre's neighbours, at indices [B, M, U], giving [B, C, M, U]."""
    check("features", features, ("B", "C", "N"), FLOATS_AND_DOUBLE)
    check("indices", indices, ("B", "M", "U"), INTEGERS)
    return _grouping(features, indices)


def avg_voxelize(features: Tensor, coords: Tensor, resolution: int) -> Tensor:
    """Give each voxel of a grid the mean of the features of the points in it, or 0 if there is none.

    Args:
        features: [B, C, N].
        coords: [B, 3, N], each point's voxel: integers from 0 to R - 1.
        resolution: R.

    Returns:
        [B, C, R, R, R], with x slowest. Its last bits follow `torch.use_deterministic_algorithms`.
    """
    check("features", features, ("B", "C", "N"), FLOATS_AND_DOUBLE)
    check("coords", coords, ("B", "3", "N"), INTEGERS)
    return _avg_voxelize(features, coords, _size("resolution", resolution, 1, _MOST_RESOLUTION))


def trilinear_devoxelize(features: Tensor, coords: Tensor, resolution: int, is_training: bool = True) -> Tensor:
    """Interpolate a grid's features at points.

    Args:
        features: [B, C, R, R, R], with x slowest.
        coords: [B, 3, N], from 0 to R - 1, with the voxels' centres at whole numbers. They have no gradient.
        resolution: R.
        is_training: Ignored. The gradient needs only the coordinates, so there is one in either case.

    Returns:
        [B, C, N].
    """
    check("features", features, ("B", "C", "R", "R", "R"), FLOATS_AND_DOUBLE)
    check("coords", coords, ("B", "3", "N"), FLOATS_AND_DOUBLE)
    resolution = _size("resolution", resolution, 1, _MOST_RESOLUTION)
    if not torch.jit.is_tracing() and features.shape[2] != resolution:
        raise ArgumentError(f"features has shape {list(features.shape)}, but the resolution is {resolution}")
    return _trilinear_devoxelize(features, coords.detach())


def three_nn(target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """Find the three nearest sources [B, M, 3] of each target [B, N, 3]. Ties go to the lower index.

    Returns:
        Distances, not squared, and int32 indices, each [B, N, 3] and nearest first. Neither has a gradient. A slot that
        no source fills has an infinite distance and index 0.
    """
    check("target", target, ("B", "N", "3"), FLOATS_AND_DOUBLE)
    check("source", source, ("B", "M", "3"), FLOATS_AND_DOUBLE)
    distances, indices = _three_nn(target.detach(), source.detach())
    return distances, indices


def three_interpolate(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """Give each point the weighted sum of three centres' features.

    Args:
        features: [B, C, M].
        indices: [B, N, 3].
        weights: [B, N, 3], used as they are. They have no gradient.

    Returns:
        [B, C, N].
    """
    check("features", features, ("B", "C", "M"), FLOATS_AND_DOUBLE)
    check("indices", indices, ("B", "N", "3"), INTEGERS)
    check("weights", weights, ("B", "N", "3"), FLOATS_AND_DOUBLE)
    return _three_interpolate(features, indices, weights.detach())


def logits_mask(coords: Tensor, logits: Tensor, num_points_per_object: int) -> tuple[Tensor, Tensor, Tensor]:
    """Draw points of each cloud's foreground, about its mean, as Frustum PVCNN does.

    No point comes a second time before all have come once. A cloud with no foreground gives zeros. The draws follow
    `torch.manual_seed`.

    Args:
        coords: [B, 3, N].
        logits: [B, 2, N]. A point is in the foreground if its second logit is the larger.
        num_points_per_object: M.

    Returns:
        The drawn coordinates less the mean, [B, 3, M]; the mean, [B, 3]; and the foreground as a mask, [B, N].
    """
    check("coords", coords, ("B", "3", "N"), FLOATS_AND_DOUBLE)
    check("logits", logits, ("B", "2", "N"), FLOATS_AND_DOUBLE)
    draws = _size("num_points_per_object", num_points_per_object, 0, _MOST_POINTS)
    foreground = logits[:, 1] > logits[:, 0]
    counts = foreground.sum(1, keepdim=True).clamp_min(1)
    kept = coords * foreground.unsqueeze(1)
    mean = kept.sum(2) / counts

    shuffled = (torch.rand(foreground.shape, device=coords.device) + 2 * ~foreground).argsort(1)  # foreground first
    turns = torch.rand((coords.shape[0], draws), device=coords.device).argsort(1)
    return gather(kept - mean.unsqueeze(2), shuffled.gather(1, turns % counts)), mean, foreground
