"""A small network with the blocks of PVCNN++, which learns to label the parts of made-up scenes.

Run it with `python examples/pvcnn/network.py`. The blocks take their point-cloud ops from a module that they are
given, so the same weights can run on another implementation.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

import scoria.torch

PARTS = 3


def pointwise(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv1d(inputs, outputs, 1, bias=False), nn.GroupNorm(4, outputs), nn.SiLU())


class VoxelConvolution(nn.Module):
    """Convolve the features on a coarse grid, and add what each point makes of its own."""

    def __init__(self, ops: Any, inputs: int, outputs: int, resolution: int) -> None:
        super().__init__()
        self.ops, self.resolution = ops, resolution
        self.on_grid = nn.Sequential(nn.Conv3d(inputs, outputs, 3, padding=1), nn.SiLU())
        self.on_points = pointwise(inputs, outputs)

    def forward(self, features: Tensor, coords: Tensor) -> Tensor:
        places = coords.clamp(0, 1) * (self.resolution - 1)
        grid = self.ops.avg_voxelize(features, places.round().int(), self.resolution)
        smoothed = self.ops.trilinear_devoxelize(self.on_grid(grid), places, self.resolution, self.training)
        return smoothed + self.on_points(features)


class SetAbstraction(nn.Module):
    """Sum up the neighbourhoods of a few centres."""

    def __init__(self, ops: Any, inputs: int, outputs: int, centres: int, radius: float, neighbours: int) -> None:
        super().__init__()
        self.ops, self.centres, self.radius, self.neighbours = ops, centres, radius, neighbours
        self.on_neighbours = pointwise(3 + inputs, outputs)

    def forward(self, features: Tensor, coords: Tensor) -> tuple[Tensor, Tensor]:
        centres = self.ops.furthest_point_sample(coords, self.centres)
        neighbours = self.ops.ball_query(centres, coords, self.radius, self.neighbours)
        offsets = (self.ops.grouping(coords, neighbours) - centres.unsqueeze(3)) / self.radius
        groups = torch.cat([offsets, self.ops.grouping(features, neighbours)], 1)
        return self.on_neighbours(groups.flatten(2)).unflatten(2, (self.centres, self.neighbours)).amax(3), centres


class FeaturePropagation(nn.Module):
    """Carry the centres' features back to the points, and join them to the points' own."""

    def __init__(self, ops: Any, inputs: int, outputs: int) -> None:
        super().__init__()
        self.ops = ops
        self.on_points = pointwise(inputs, outputs)

    def forward(self, features: Tensor, coords: Tensor, centre_features: Tensor, centres: Tensor) -> Tensor:
        spread = self.ops.nearest_neighbor_interpolate(coords, centres, centre_features)
        return self.on_points(torch.cat([spread, features], 1))


class Segmenter(nn.Module):
    """Take coordinates [B, 3, N] in the unit cube to a score for each part, [B, PARTS, N]."""

    def __init__(self, ops: Any = scoria.torch, width: int = 16) -> None:
        super().__init__()
        self.convolve = VoxelConvolution(ops, 3, width, resolution=8)
        self.down = SetAbstraction(ops, width, width, centres=48, radius=0.2, neighbours=12)
        self.convolve_centres = VoxelConvolution(ops, width, width, resolution=4)
        self.up = FeaturePropagation(ops, 2 * width, width)
        self.score = nn.Conv1d(width, PARTS, 1)

    def forward(self, coords: Tensor) -> Tensor:
        features = self.convolve(coords, coords)
        centre_features, centres = self.down(features, coords)
        centre_features = self.convolve_centres(centre_features, centres)
        return self.score(self.up(features, coords, centre_features, centres))


def scenes(count: int, points: int) -> tuple[Tensor, Tensor]:
    """Make clouds of a floor, a ball and a pole in random places, and each point's part."""
    parts = torch.randint(PARTS, (count, points))
    noise = torch.rand(count, 3, points)
    floor = noise * torch.tensor([[1], [1], [0.02]])
    ball = 0.25 + 0.5 * torch.rand(count, 3, 1) + 0.15 * nn.functional.normalize(torch.randn_like(noise), dim=1)
    foot = torch.rand(count, 3, 1) * torch.tensor([[0.95], [0.95], [0]])
    pole = foot + noise * torch.tensor([[0.04], [0.04], [1]])
    part = parts.unsqueeze(1)
    return torch.where(part == 0, floor, torch.where(part == 1, ball, pole)), parts


def train(model: nn.Module, steps: int, points: int) -> Iterator[float]:
    """Take a step on each of so many new batches, and give its loss."""
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(steps):
        coords, parts = scenes(4, points)
        loss = nn.functional.cross_entropy(model(coords), parts)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield loss.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--points", type=int, default=1024, help="in each cloud")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    model = Segmenter()
    for step, loss in enumerate(train(model, arguments.steps, arguments.points)):
        if step % 20 == 0:
            print(f"step {step}: loss {loss:.3f}")
    coords, parts = scenes(16, arguments.points)
    with torch.no_grad():
        right = (model.eval()(coords).argmax(1) == parts).float().mean()
    print(f"{right:.0%} of the points of new scenes are labelled rightly, on {scoria.get_device().info.name}")


if __name__ == "__main__":
    main()
