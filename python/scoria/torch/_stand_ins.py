"""The bodies that `patch` puts into mmcv's and transformers' functions, with those functions' parameters.

A body runs with its host's globals, so it imports what it needs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._errors import ArgumentError
from ._attention import ms_deform_attn


def function(value: Tensor, value_spatial_shapes: Any, sampling_locations: Tensor, attention_weights: Tensor) -> Tensor:
    from scoria.torch import ms_deform_attn

    return ms_deform_attn(value, value_spatial_shapes, sampling_locations, attention_weights)


def forward(
    self: object,
    value: Tensor,
    value_spatial_shapes: Tensor,
    value_spatial_shapes_list: Any,
    level_start_index: Tensor,
    sampling_locations: Tensor,
    attention_weights: Tensor,
    im2col_step: int,
) -> Tensor:
    from scoria.torch import ms_deform_attn

    return ms_deform_attn(value, value_spatial_shapes_list, sampling_locations, attention_weights)


def function_v2(
    value: Tensor,
    value_spatial_shapes: Any,
    sampling_locations: Tensor,
    attention_weights: Tensor,
    num_points_list: Sequence[int],
    method: str,
) -> Tensor:
    from scoria.torch._stand_ins import attend_unevenly

    return attend_unevenly(value, value_spatial_shapes, sampling_locations, attention_weights, num_points_list, method)


def attend_unevenly(
    value: Tensor, shapes: Any, locations: Tensor, weights: Tensor, counts: Sequence[int], method: str
) -> Tensor:
    """Attend as RT-DETRv2 and D-FINE do: locations are [B, Q, H, sum(counts), 2], with a count for each level."""
    if method not in ("default", "discrete"):
        raise ArgumentError(f"method is {method!r}, want 'default' or 'discrete'")
    by_level = locations.split(list(counts), 3)
    if method == "discrete":
        by_level = [_nearest_pixels(part, rows, columns) for part, (rows, columns) in zip(by_level, shapes)]
    # A sample off the map adds nothing, so such samples bring the levels to one count.
    most = max(counts)
    padded_locations = [
        torch.nn.functional.pad(part, (0, 0, 0, most - n), value=-2) for part, n in zip(by_level, counts)
    ]
    padded_weights = [
        torch.nn.functional.pad(part, (0, most - n)) for part, n in zip(weights.split(list(counts), 3), counts)
    ]
    return ms_deform_attn(value, shapes, torch.stack(padded_locations, 3), torch.stack(padded_weights, 3))


def _nearest_pixels(locations: Tensor, rows: int, columns: int) -> Tensor:
    """Move samples to the centres of the pixels that the discrete method reads. They get no gradient."""
    real = torch.promote_types(locations.dtype, torch.float32)
    centres = [
        ((along * side + 0.5).long().clamp(0, side - 1).to(real) + 0.5) / side
        for along, side in zip(locations.unbind(4), (columns, rows))
    ]
    return torch.stack(centres, 4)
