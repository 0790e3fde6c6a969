"""Stand-ins for CUDA ops of PVCNN, mmcv and DGL, on any Vulkan device.

The ops are registered with `torch.library`, so models that use them compile and export.
Tensors pass through host memory. They may be on any of PyTorch's devices, and results go where the inputs were.
"""

from ._attention import MultiScaleDeformableAttnFunction, ms_deform_attn
from ._graph_cache import GPUGraphCache, GraphCacheFuture
from ._interpolate import nearest_neighbor_interpolate
from ._patch import patch
from ._points import (
    avg_voxelize,
    ball_query,
    furthest_point_sample,
    gather,
    grouping,
    logits_mask,
    three_interpolate,
    three_nn,
    trilinear_devoxelize,
)
from ._projection import backproject, project

__all__ = [
    "GPUGraphCache",
    "GraphCacheFuture",
    "MultiScaleDeformableAttnFunction",
    "avg_voxelize",
    "backproject",
    "ball_query",
    "furthest_point_sample",
    "gather",
    "grouping",
    "logits_mask",
    "ms_deform_attn",
    "nearest_neighbor_interpolate",
    "patch",
    "project",
    "three_interpolate",
    "three_nn",
    "trilinear_devoxelize",
]
