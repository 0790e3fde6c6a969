"""The ops in plain PyTorch, for ONNX export alone. They keep the shaders' rules, and fix no size."""

from __future__ import annotations

import torch
from torch import Tensor

from ._tensors import precision


def attend(value: Tensor, shapes: Tensor, starts: Tensor | None, locations: Tensor, weights: Tensor) -> Tensor:
    """Gather the corners by index. GridSample would need each map's size as a constant, and differs on NaN."""
    real = precision(value, locations, weights)
    batch, pixels, heads, channels = value.shape
    shapes = shapes.to(value.device, torch.int64)
    rows, columns = shapes[:, :1], shapes[:, 1:]
    first = (rows * columns).cumsum(0) - rows * columns if starts is None else starts.to(shapes).unsqueeze(1)
    first = first + torch.arange(batch, device=value.device).view(-1, 1, 1, 1, 1) * pixels
    head = torch.arange(heads, device=value.device).view(-1, 1, 1)

    x = locations[..., 0].to(real) * columns.to(real) - 0.5
    y = locations[..., 1].to(real) * rows.to(real) - 0.5
    live = (x > -1) & (x < columns.to(real)) & (y > -1) & (y < rows.to(real))
    x, y, weights = (torch.where(live, tensor, torch.zeros_like(x)) for tensor in (x, y, weights.to(real)))
    left, top = x.floor(), y.floor()

    # Row 0 stands for every corner that is off its map.
    table = torch.cat([value.new_zeros((1, channels), dtype=real), value.flatten(0, 2).to(real)])
    corners = []
    for row, row_share in (top.long(), 1 - (y - top)), (top.long() + 1, y - top):
        for column, column_share in (left.long(), 1 - (x - left)), (left.long() + 1, x - left):
            on_map = live & (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            index = ((first + row * columns + column) * heads + head + 1) * on_map.long()
            corners.append((table[index] * (weights * row_share * column_share).unsqueeze(5)).sum((3, 4)))
    return torch.stack(corners).sum(0).flatten(2).to(value.dtype)


def interpolate(points: Tensor, centres: Tensor, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Compare every point with every centre. ONNX's TopK, like the shaders, gives a tie to the lower index."""
    real = precision(points, centres, features)
    offsets = points[:, :3].to(real).unsqueeze(3) - centres[:, :3].to(real).unsqueeze(2)
    distances = (offsets * offsets).sum(1)  # [B, N, M]
    infinity = torch.full_like(distances[:, :, :1], torch.inf)
    distances = torch.where(distances < infinity, distances, infinity)
    distances, indices = torch.cat([distances, infinity, infinity], 2).topk(3, largest=False)
    indices = (indices * (distances < infinity).long()).transpose(1, 2)
    closeness = distances.clamp(1e-10, 1e10).reciprocal().transpose(1, 2)
    weights = closeness / closeness.sum(1, keepdim=True)

    items = torch.arange(features.shape[0], device=features.device).view(-1, 1, 1)
    nearest = features.to(real).transpose(1, 2).flatten(0, 1)[items * features.shape[2] + indices]  # [B, 3, N, C]
    output = (nearest * weights.unsqueeze(3)).sum(1).transpose(1, 2)
    return output.to(features.dtype), indices.int(), weights
