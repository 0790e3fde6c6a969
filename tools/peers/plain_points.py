"""The point-cloud ops of `scoria.torch` in plain, fast PyTorch: the peers of benchmarks, and a reference for tests.

They assume finite coordinates and indices in range.
"""

from __future__ import annotations

import torch
from torch import Tensor


def furthest_point_sample(coords: Tensor, num_samples: int) -> Tensor:
    points = coords.detach().contiguous()
    nearest = torch.full_like(points[:, 0], torch.inf)
    taken = [torch.zeros((len(points), 1), dtype=torch.int64, device=points.device)]
    for _ in range(num_samples - 1):
        torch.minimum(nearest, (points - gather(points, taken[-1])).square_().sum(1), out=nearest)
        taken.append(nearest.max(1, keepdim=True).indices)
    return gather(coords, torch.cat(taken, 1))


def ball_query(centres: Tensor, points: Tensor, radius: float, num_neighbors: int) -> Tensor:
    """Count the hits along each row, and look up where the count reaches 1, 2 and so on. That beats a sort or topk."""
    clouds = []
    slots = torch.arange(1, num_neighbors + 1, dtype=torch.int32, device=points.device).repeat(centres.shape[2], 1)
    for middles, cloud in zip(centres.detach(), points.detach()):
        counts = (torch.cdist(middles.T, cloud.T) < radius).cumsum(1, dtype=torch.int32)
        hits = torch.searchsorted(counts, slots)
        clouds.append(torch.where(slots <= counts[:, -1:], hits, hits[:, :1] % points.shape[2]))
    return torch.stack(clouds).int()


def gather(features: Tensor, indices: Tensor) -> Tensor:
    return features.gather(2, indices.long().unsqueeze(1).expand(-1, features.shape[1], -1))


def grouping(features: Tensor, indices: Tensor) -> Tensor:
    return gather(features, indices.flatten(1)).unflatten(2, indices.shape[1:])


def avg_voxelize(features: Tensor, coords: Tensor, resolution: int) -> Tensor:
    batch, channels, _ = features.shape
    voxels = ((coords[:, 0] * resolution + coords[:, 1]) * resolution + coords[:, 2]).long()
    counts = features.new_zeros((batch, resolution**3)).scatter_add_(1, voxels, torch.ones_like(features[:, 0]))
    shares = features / counts.gather(1, voxels).unsqueeze(1)
    grid = features.new_zeros((batch, channels, resolution**3))
    return grid.scatter_add_(2, voxels.unsqueeze(1).expand_as(shares), shares).unflatten(2, (resolution,) * 3)


def trilinear_devoxelize(features: Tensor, coords: Tensor, resolution: int, is_training: bool = True) -> Tensor:
    places = coords.detach().flip(1).transpose(1, 2) * (2 / max(resolution - 1, 1)) - 1
    return torch.nn.functional.grid_sample(features, places[:, None, None], align_corners=True).flatten(2)


def three_nn(target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    found = [torch.cdist(*cloud).topk(3, largest=False) for cloud in zip(target.detach(), source.detach())]
    distances, indices = zip(*found)
    return torch.stack(distances), torch.stack(indices).int()


def three_interpolate(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    shares = weights.detach().permute(2, 0, 1).unsqueeze(2).contiguous()
    output = gather(features, indices[:, :, 0]) * shares[0]
    for k in 1, 2:
        output.addcmul_(gather(features, indices[:, :, k]), shares[k])
    return output


def nearest_neighbor_interpolate(points: Tensor, centres: Tensor, features: Tensor) -> Tensor:
    _, indices = three_nn(points.transpose(1, 2), centres.transpose(1, 2))
    # cdist loses the digits of a short distance.
    closeness = 1 / (grouping(centres, indices) - points.unsqueeze(3)).square().sum(1).clamp(1e-10, 1e10)
    return three_interpolate(features, indices, closeness / closeness.sum(2, keepdim=True))
