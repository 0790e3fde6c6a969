"""Time the reference workloads through the installed Python package, beside `scoria bench`, and print a table.

Like the Go workloads, the NumPy ones reuse their output. The PyTorch ones have to allocate theirs.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

import scoria
from compare import json_lines
from peers import Run, best_seconds, signal, uniform
from scoria.torch import GPUGraphCache, MultiScaleDeformableAttnFunction, nearest_neighbor_interpolate

ROUNDS = 3  # the two take turns, so that a busy moment slows both


def tensor(*shape: int) -> Any:
    return torch.from_numpy(uniform(*shape))


def fbp(count: int, side: int) -> Run:
    plan = scoria.Backprojection((side, side), grid="centred")
    return partial(plan, uniform(count, side, side), uniform(count, side, side))


def fft() -> Run:
    data = signal((4096, 1024))
    return partial(scoria.FFT(template=data, axes=1).fft, data, np.empty_like(data))


def attention(backward: bool) -> Run:
    shapes, starts = torch.tensor([[88, 88], [44, 44], [22, 22], [11, 11]]), torch.tensor([0, 7744, 9680, 10164])
    inputs = tensor(1, 10285, 8, 32), tensor(1, 10000, 8, 4, 4, 2), tensor(1, 10000, 8, 4, 4)
    value, locations, weights = (part.requires_grad_(backward) for part in inputs)
    gradient = tensor(1, 10000, 256)

    def run() -> object:
        output = MultiScaleDeformableAttnFunction.apply(value, shapes, starts, locations, weights, 64)
        return torch.autograd.grad(output, inputs, gradient) if backward else output

    return run


def interpolate() -> Run:
    return partial(nearest_neighbor_interpolate, tensor(1, 3, 65536), tensor(1, 3, 2048), tensor(1, 64, 2048))


def graph_cache() -> Run:
    vertices, degree = 200_000, 25
    cache = GPUGraphCache(vertices * degree, 1, torch.int32, [torch.int32, torch.float32], True)

    def get(keys: Any) -> object:
        missing, replace = cache.query(keys)
        offsets, edges = degree * torch.arange(len(missing) + 1, dtype=torch.int32), degree * len(missing)
        return replace(offsets, [torch.zeros(edges, dtype=torch.int32), torch.zeros(edges)])

    get(torch.arange(vertices, dtype=torch.int32))
    return partial(get, torch.randperm(vertices, dtype=torch.int32)[: vertices // 2])


WORKLOADS: dict[str, Callable[[], Run]] = {
    "fbp-slice": partial(fbp, 1, 1024),
    "fbp-volume": partial(fbp, 16, 512),
    "fft": fft,
    "msda": partial(attention, False),
    "msda-backward": partial(attention, True),
    "interpolate": interpolate,
    "graphcache": graph_cache,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--scoria", default="scoria", help="the program to compare with")
    arguments = parser.parse_args()
    print("| Workload | Go, ms | Python, ms | Python ÷ Go |\n| --- | ---: | ---: | ---: |")
    for name in arguments.workloads:
        run, command = WORKLOADS[name](), [arguments.scoria, "bench", name, "--json"]
        rounds = [(json_lines(command)[0]["seconds"], best_seconds(run)) for _ in range(ROUNDS)]
        go, python = map(min, zip(*rounds))
        print(f"| `{name}` | {1e3 * go:.1f} | {1e3 * python:.1f} | {python / go:.2f} |", flush=True)


if __name__ == "__main__":
    main()
