"""Multi-scale deformable attention, with mmcv's interface."""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from .. import _abi
from .._device import get_device
from .._library import call_op
from ._tensors import FLOATS, INTEGERS, allocate, check, describe


def _describe_inputs(
    value: torch.Tensor, shapes: torch.Tensor, starts: torch.Tensor, locations: torch.Tensor, weights: torch.Tensor
) -> dict[str, _abi.Array | None]:
    return {
        "value": describe(value),
        "level_shapes": describe(shapes, torch.int64),
        "level_starts": describe(starts, torch.int64),
        "locations": describe(locations, torch.float32),
        "weights": describe(weights, torch.float32),
    }


class MultiScaleDeformableAttnFunction(torch.autograd.Function):
    """Deformable attention as in Deformable DETR. Call it as `MultiScaleDeformableAttnFunction.apply(...)`.

    Locations, weights and sums are float32 whatever the value's type. The value's gradient is the same on every run
    under `torch.use_deterministic_algorithms(True)`, and all other results always are.
    """

    @staticmethod
    def forward(
        ctx: Any,
        value: torch.Tensor,
        spatial_shapes: torch.Tensor,
        level_start_index: torch.Tensor,
        sampling_locations: torch.Tensor,
        attention_weights: torch.Tensor,
        im2col_step: object = None,
    ) -> torch.Tensor:
        """Sample the value's maps bilinearly, and sum by the weights.

        Args:
            value: [B, S, H, D], in float32, float16 or bfloat16.
            spatial_shapes: [L, 2], the rows and columns of each map.
            level_start_index: [L], the first pixel of each map.
            sampling_locations: [B, Q, H, L, P, 2] as (x, y), where 0 and 1 are a map's outer edges.
            attention_weights: [B, Q, H, L, P].
            im2col_step: Ignored, so any batch size works.

        Returns:
            [B, Q, H * D], in the value's type.
        """
        check("value", value, "BSHD", FLOATS)
        check("spatial_shapes", spatial_shapes, "L2", INTEGERS)
        check("level_start_index", level_start_index, "L", INTEGERS)
        check("sampling_locations", sampling_locations, "BQHLP2", FLOATS)
        check("attention_weights", attention_weights, "BQHLP", FLOATS)
        inputs = value, spatial_shapes, level_start_index, sampling_locations, attention_weights
        ctx.device = get_device()
        ctx.save_for_backward(*inputs)
        batch, _, heads, channels = value.shape
        output = allocate((batch, sampling_locations.shape[1], heads * channels))
        call_op(ctx.device._handle, "attend", {"output": describe(output), **_describe_inputs(*inputs)})
        return output.to(value)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_output: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        inputs = ctx.saved_tensors
        grads = [allocate(tensor.shape) if needed else None for tensor, needed in zip(inputs, ctx.needs_input_grad)]
        grad_value, _, _, grad_locations, grad_weights = map(describe, grads)
        arrays = {
            "grad_value": grad_value,
            "grad_locations": grad_locations,
            "grad_weights": grad_weights,
            "grad_output": describe(grad_output, torch.float32),
            **_describe_inputs(*inputs),
        }
        reproducible = torch.are_deterministic_algorithms_enabled()
        call_op(ctx.device._handle, "attend_backward", arrays, reproducible=reproducible)
        return *(grad if grad is None else grad.to(tensor) for grad, tensor in zip(grads, inputs)), None
