"""The point-cloud ops in plain PyTorch, for ONNX export alone. They keep the shaders' rules, but check no range."""

from __future__ import annotations

import itertools

import torch
from torch import Tensor

from ._tensors import precision


def _squared_distances(rows: Tensor, columns: Tensor) -> Tensor:
    """Take [B, 3, M] and [B, 3, N] to [B, M, N]."""
    real = precision(rows, columns)
    x, y, z = (rows[:, axis].to(real).unsqueeze(2) - columns[:, axis].to(real).unsqueeze(1) for axis in range(3))
    return x * x + y * y + z * z


def ball_query(centres: Tensor, points: Tensor, radius: float, count: int) -> Tensor:
    distances = _squared_distances(centres, points)
    reach = torch.tensor(radius, dtype=distances.dtype, device=distances.device)
    miss = torch.iinfo(torch.int32).max
    numbers = torch.arange(points.shape[2], device=points.device)
    hits = torch.where(distances < reach * reach, numbers, miss)
    padding = hits.new_full((hits.shape[0], hits.shape[1], count), miss)
    hits = torch.cat([hits, padding], 2).topk(count, largest=False).values
    hits = torch.where(hits == miss, hits[:, :, :1], hits)
    return torch.where(hits == miss, 0, hits).int()


def three_nn(target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """ONNX's TopK, like the shaders, gives a tie to the lower index."""
    distances = _squared_distances(target.transpose(1, 2), source.transpose(1, 2))
    infinity = torch.full_like(distances[:, :, :1], torch.inf)
    distances = torch.where(distances < infinity, distances, infinity)
    distances, indices = torch.cat([distances, infinity, infinity], 2).topk(3, largest=False)
    return distances.sqrt().to(target.dtype), (indices * (distances < infinity).long()).int()


def pick(features: Tensor, indices: Tensor) -> Tensor:
    """Serve both gather and grouping."""
    places = indices.long().flatten(1).unsqueeze(1).expand(-1, features.shape[1], -1)
    return features.gather(2, places).reshape(features.shape[0], features.shape[1], *indices.shape[1:])


def three_interpolate(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    real = precision(features, weights)
    return (pick(features.to(real), indices) * weights.to(real).unsqueeze(1)).sum(3).to(features.dtype)


def avg_voxelize(features: Tensor, coords: Tensor, resolution: int) -> Tensor:
    coords, values = coords.long(), features.to(precision(features))
    values = torch.cat([values, torch.ones_like(values[:, :1])], 1)  # the last channel counts the points
    voxels = (coords[:, :1] * resolution + coords[:, 1:2]) * resolution + coords[:, 2:]
    empty = values.new_zeros((values.shape[0], values.shape[1], resolution * resolution * resolution))
    # Below opset 16 this is refused, whereas scatter_add would be exported as a Scatter that overwrites.
    sums = empty.scatter_reduce(2, voxels.expand_as(values), values, "sum")
    means = sums[:, :-1] / sums[:, -1:].clamp_min(1)
    return means.reshape(features.shape[0], features.shape[1], resolution, resolution, resolution).to(features.dtype)


def trilinear_devoxelize(features: Tensor, coords: Tensor) -> Tensor:
    real, resolution = precision(features, coords), features.shape[2]
    coords, rows = coords.to(real), features.to(real).flatten(2)
    fraction = coords - coords.floor()
    places, shares = (coords.floor().long(), coords.ceil().long()), (1 - fraction, fraction)
    corners = []
    for i, j, k in itertools.product(range(2), repeat=3):
        voxels = (places[i][:, 0] * resolution + places[j][:, 1]) * resolution + places[k][:, 2]
        corners.append(pick(rows, voxels) * (shares[i][:, :1] * shares[j][:, 1:2] * shares[k][:, 2:]))
    return torch.stack(corners).sum(0).to(features.dtype)
