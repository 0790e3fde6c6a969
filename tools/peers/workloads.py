"""The workloads of `scoria bench` that have peers, with the same sizes, as calls of Scoria's Python package."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

import flaws
import scoria

Run = Callable[[], object]
RANDOM = np.random.default_rng(0)


def uniform(*shape: int) -> NDArray[np.float32]:
    return RANDOM.random(shape, dtype=np.float32)


def signal(*shape: int) -> NDArray[np.complex64]:
    return uniform(*shape, 2).view(np.complex64).reshape(shape)


@dataclass
class Reconstruction:
    """Sinograms of `side` angles and bins, to slices of that side."""

    count: int
    side: int
    method: str = "direct"

    def title(self) -> str:
        return f"{self.method.capitalize()} reconstruction, {self.count} of {self.side:,}²"

    def inputs(self) -> NDArray[np.float32]:
        return uniform(self.count, self.side, self.side)

    def prepare(self, reuse_output: bool = False) -> Run:
        plan = scoria.Backprojection((self.side, self.side), grid="centred", method=self.method)
        stack = self.inputs()
        return partial(plan, stack, np.empty_like(stack) if reuse_output else None)


@dataclass
class Cone:
    """A full turn of a cone beam that is 28° wide, to a slice for each of `count` rows."""

    count: int

    SIDE, ANGLES = 512, 128

    def title(self) -> str:
        return f"Cone-beam reconstruction, {self.count} of {self.SIDE}² with {self.ANGLES} angles"

    def inputs(self) -> NDArray[np.float32]:
        return uniform(self.count, self.ANGLES, self.SIDE)

    def prepare(self, reuse_output: bool = False) -> Run:
        angles = np.linspace(0, 2 * np.pi, self.ANGLES, endpoint=False)
        geometry = scoria.Geometry(angles, self.SIDE, source_distance=2 * self.SIDE, rows=self.count, centre_row=0)
        return partial(scoria.feldkamp, self.inputs(), geometry)


@dataclass
class Iterations:
    """SIRT from zero, with the sums of weights that it starts with."""

    count: int

    SIDE, ANGLES, ITERATIONS = 512, 180, 10

    def title(self) -> str:
        return f"SIRT, {self.ITERATIONS} iterations on {self.count} of {self.SIDE}² with {self.ANGLES} angles"

    def angles(self) -> NDArray[np.float64]:
        return np.linspace(0, np.pi, self.ANGLES, endpoint=False)

    def inputs(self) -> NDArray[np.float32]:
        return uniform(self.count, self.ANGLES, self.SIDE)

    def prepare(self, reuse_output: bool = False) -> Run:
        geometry = scoria.Geometry(self.angles(), self.SIDE)
        return partial(scoria.solve, self.inputs(), geometry, "sirt", iterations=self.ITERATIONS)


@dataclass
class Transform:
    """Forward FFTs of complex64."""

    count: int
    sides: tuple[int, ...]

    def title(self) -> str:
        return f"FFT, {self.count:,} of " + " by ".join(f"{side:,}" for side in self.sides)

    def axes(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.sides) + 1))

    def inputs(self) -> NDArray[np.complex64]:
        return signal(self.count, *self.sides)

    def prepare(self, reuse_output: bool = False) -> Run:
        data = self.inputs()
        plan = scoria.FFT(template=data, axes=self.axes())
        return partial(plan.fft, data, np.empty_like(data) if reuse_output else None)


@dataclass
class Attention:
    """Deformable DETR's heads, with queries that sample anywhere."""

    batch: int
    backward: bool
    queries: int = 10000

    SHAPES = ((88, 88), (44, 44), (22, 22), (11, 11))

    def title(self) -> str:
        return f"Attention{' with backward' if self.backward else ''}, {self.batch * self.queries:,} queries"

    def inputs(self) -> list[NDArray[np.float32]]:
        """Give the value, the locations, the weights and, for a backward pass, the output's gradient."""
        pixels = sum(rows * columns for rows, columns in self.SHAPES)
        samples = (self.batch, self.queries, 8, 4, 4)
        forward = [uniform(self.batch, pixels, 8, 32), uniform(*samples, 2), uniform(*samples)]
        return [*forward, uniform(self.batch, self.queries, 8 * 32)] if self.backward else forward

    def step(self, attend: Callable[..., Any], *tensors: Any) -> list[Any]:
        """Run attend(value, shapes, locations, weights), and give its output and any gradients."""
        import torch

        value, locations, weights = (tensor.detach().requires_grad_(self.backward) for tensor in tensors[:3])
        output = attend(value, torch.tensor(self.SHAPES), locations, weights)
        if not self.backward:
            return [output]
        return [output, *torch.autograd.grad(output, (value, locations, weights), tensors[3])]

    def prepare(self, reuse_output: bool = False) -> Run:
        import torch

        from scoria.torch import ms_deform_attn

        return partial(self.step, ms_deform_attn, *map(torch.from_numpy, self.inputs()))


@dataclass
class Interpolation:
    """Features of 64 channels, from the three nearest of 2,048 centres."""

    batch: int

    POINTS = 65536

    def title(self) -> str:
        return f"Interpolation, {self.batch * self.POINTS:,} points"

    def inputs(self) -> list[NDArray[np.float32]]:
        """Give the points, the centres and their features, with the channels last."""
        return [uniform(self.batch, self.POINTS, 3), uniform(self.batch, 2048, 3), uniform(self.batch, 2048, 64)]

    def prepare(self, reuse_output: bool = False) -> Run:
        import torch

        from scoria.torch import nearest_neighbor_interpolate

        tensors = [torch.from_numpy(array).transpose(1, 2).contiguous() for array in self.inputs()]
        return partial(nearest_neighbor_interpolate, *tensors)


@dataclass
class CloudOp:
    """An op of PVCNN++'s first level, on clouds of 8,192 points with 1,024 centres and 64 channels."""

    name: str  # in scoria.torch
    batch: int
    backward: bool = False

    POINTS, CENTRES, CHANNELS, NEIGHBOURS, RADIUS, RESOLUTION = 8192, 1024, 64, 32, 0.125, 32

    def title(self) -> str:
        return f"`{self.name}`{' with backward' if self.backward else ''}, {self.batch} clouds"

    def arguments(self) -> tuple[list[NDArray[Any]], list[float]]:
        """Give the op's arrays, and the numbers that follow them."""
        b, n, m, c, r = self.batch, self.POINTS, self.CENTRES, self.CHANNELS, self.RESOLUTION

        def below(limit: int, *shape: int) -> NDArray[np.int32]:
            return RANDOM.integers(limit, size=shape, dtype=np.int32)

        makers: dict[str, Callable[[], tuple[list[NDArray[Any]], list[float]]]] = {
            "furthest_point_sample": lambda: ([uniform(b, 3, n)], [m]),
            "ball_query": lambda: ([uniform(b, 3, m), uniform(b, 3, n)], [self.RADIUS, self.NEIGHBOURS]),
            "three_nn": lambda: ([uniform(b, n, 3), uniform(b, m, 3)], []),
            "gather": lambda: ([uniform(b, c, n), below(n, b, m)], []),
            "grouping": lambda: ([uniform(b, c, n), below(n, b, m, self.NEIGHBOURS)], []),
            "avg_voxelize": lambda: ([uniform(b, c, n), below(r, b, 3, n)], [r]),
            "trilinear_devoxelize": lambda: ([uniform(b, c, r, r, r), uniform(b, 3, n) * (r - 1)], [r]),
            "three_interpolate": lambda: ([uniform(b, c, m), below(m, b, n, 3), uniform(b, n, 3)], []),
        }
        return makers[self.name]()

    def step(self, ops: Any, numbers: list[float], first: Any, *rest: Any) -> list[Any]:
        """Run a module's op of that name, and give its results and any gradient."""
        import torch

        first = first.detach().requires_grad_(self.backward)
        output = getattr(ops, self.name)(first, *rest, *numbers)
        if self.backward:
            return [output, *torch.autograd.grad(output, first, output.detach())]
        return list(output) if isinstance(output, tuple) else [output]

    def prepare(self, reuse_output: bool = False) -> Run:
        import torch

        import scoria.torch

        arrays, numbers = self.arguments()
        return partial(self.step, scoria.torch, numbers, *map(torch.tensor, arrays))


CLOUD_SEARCHES = {"sample": "furthest_point_sample", "ball": "ball_query", "three-nn": "three_nn"}
CLOUD_MAPS = {
    "gather": "gather",
    "group": "grouping",
    "voxelize": "avg_voxelize",
    "devoxelize": "trilinear_devoxelize",
    "three-interpolate": "three_interpolate",
}


@dataclass
class GraphRows:
    """The ids and weights of the edges of a random half of a graph's vertices, all of them cached."""

    vertices: int

    DEGREE = 25

    def title(self) -> str:
        return f"Graph cache, {self.vertices // 2:,} hits"

    def keys(self) -> NDArray[np.int32]:
        return RANDOM.permutation(self.vertices)[: self.vertices // 2].astype(np.int32)

    def rows(self, count: int) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
        """Make up the offsets, ids and weights of so many vertices."""
        offsets = np.arange(0, self.DEGREE * count + 1, self.DEGREE, dtype=np.int32)
        ids = RANDOM.integers(self.vertices, size=self.DEGREE * count, dtype=np.int32)
        return offsets, ids, uniform(len(ids))

    def prepare(self, reuse_output: bool = False) -> Run:
        import torch

        from scoria.torch import GPUGraphCache

        cache = GPUGraphCache(self.vertices * self.DEGREE, 1, torch.int32, [torch.int32, torch.float32], True)

        def get(keys: Any) -> object:
            missing, replace = cache.query(keys)
            offsets, *edges = map(torch.from_numpy, self.rows(len(missing)))
            return replace(offsets, edges)

        get(torch.arange(self.vertices, dtype=torch.int32))
        return partial(get, torch.from_numpy(self.keys()))


@dataclass
class Mend:
    """A correction of a scan's flaw. Python has no call for it, so `scoria bench` times Scoria's side."""

    name: str
    scale: int

    def title(self) -> str:
        return f"{flaws.ROWS * self.scale} rows of {flaws.MENDS[self.name][1]:,} frames, timed by scoria bench"


Workload = Union[Reconstruction, Cone, Iterations, Transform, Attention, Interpolation, CloudOp, GraphRows, Mend]


def workloads(scale: int = 1) -> dict[str, Workload]:
    return {
        "fbp-stack-fourier": Reconstruction(8 * scale, 1024, "fourier"),
        "fbp-volume-fourier": Reconstruction(16 * scale, 512, "fourier"),
        "fbp-slice-fourier": Reconstruction(1, 1024, "fourier"),
        "fbp-large-fourier": Reconstruction(2 * scale, 2048, "fourier"),
        "fbp-volume": Reconstruction(16 * scale, 512),
        "fbp-slice": Reconstruction(1, 1024),
        "fbp-large": Reconstruction(2 * scale, 2048),
        "cone-volume": Cone(64 * scale),
        "sirt": Iterations(8 * scale),
        "fft": Transform(4096 * scale, (1024,)),
        "fft-smooth": Transform(4096 * scale, (1000,)),
        "fft-prime": Transform(4096 * scale, (1021,)),
        "fft-2d": Transform(scale, (2048, 2048)),
        "fft-long": Transform(scale, (1 << 22,)),
        "msda": Attention(scale, backward=False),
        "msda-backward": Attention(scale, backward=True),
        "msda-decoder": Attention(2 * scale, backward=True, queries=300),
        "interpolate": Interpolation(scale),
        **{f"points-{key}": CloudOp(name, 8 * scale) for key, name in (CLOUD_SEARCHES | CLOUD_MAPS).items()},
        **{f"points-{key}-backward": CloudOp(name, 8 * scale, backward=True) for key, name in CLOUD_MAPS.items()},
        "graphcache": GraphRows(200_000 * scale),
        **{name: Mend(name, scale) for name in flaws.MENDS},
    }
