"""Three-nearest-neighbour interpolation, with PVCNN's interface."""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from .._device import get_device
from .._library import call_op
from ._tensors import FLOATS, allocate, check, describe


def _is_autocast_enabled(device: torch.device) -> bool:
    try:
        return bool(torch.is_autocast_enabled(device.type))
    except TypeError:  # PyTorch before 2.4
        return bool(torch.is_autocast_cpu_enabled() if device.type == "cpu" else torch.is_autocast_enabled())


class _Interpolate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: torch.Tensor, centres: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        ctx.device, ctx.features_shape = get_device(), features.shape
        batch, channels, count = features.shape[0], features.shape[1], points.shape[2]
        output, indices, weights = allocate((batch, channels, count)), None, None
        if ctx.needs_input_grad[2]:
            indices, weights = allocate((batch, 3, count), torch.int32), allocate((batch, 3, count))
            ctx.save_for_backward(indices, weights)
        arrays = {
            "output": describe(output),
            "indices": describe(indices),
            "weights": describe(weights),
            "points": describe(points, torch.float32),
            "centres": describe(centres, torch.float32),
            "features": describe(features, torch.float32),
        }
        call_op(ctx.device._handle, "interpolate", arrays)
        return output.to(features)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_output: torch.Tensor) -> tuple[None, None, torch.Tensor | None]:
        if not ctx.needs_input_grad[2]:
            return None, None, None
        grad_features = allocate(ctx.features_shape)
        indices, weights = ctx.saved_tensors
        arrays = {
            "grad_features": describe(grad_features),
            "grad_output": describe(grad_output, torch.float32),
            "indices": describe(indices),
            "weights": describe(weights),
        }
        reproducible = torch.are_deterministic_algorithms_enabled()
        call_op(ctx.device._handle, "interpolate_backward", arrays, reproducible=reproducible)
        return None, None, grad_features.to(grad_output)


def nearest_neighbor_interpolate(
    points_coords: torch.Tensor, centers_coords: torch.Tensor, centers_features: torch.Tensor
) -> torch.Tensor:
    """Give each point the features of its three nearest centres, weighted by inverse squared distance.

    It computes in float32. Only the features have a gradient, which follows `torch.use_deterministic_algorithms`.

    Args:
        points_coords: [B, 3, N]. Any rows after the third are ignored.
        centers_coords: [B, 3, M], likewise.
        centers_features: [B, C, M].

    Returns:
        [B, C, N], in float32 under autocast and otherwise in the features' type.
    """
    check("points_coords", points_coords, ("B", "3", "N"), FLOATS)
    check("centers_coords", centers_coords, ("B", "3", "M"), FLOATS)
    check("centers_features", centers_features, ("B", "C", "M"), FLOATS)
    if centers_features.dtype != torch.float32 and _is_autocast_enabled(centers_features.device):
        centers_features = centers_features.float()
    if not torch.is_grad_enabled():
        centers_features = centers_features.detach()  # spares the download of the neighbours
    return _Interpolate.apply(points_coords, centers_coords, centers_features)
