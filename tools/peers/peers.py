"""Time other libraries on the workloads of `scoria bench`, and print a JSON line for each that is installed.

A figure is the best warm run from host arrays to host arrays, on every core that the peer can use.
PyTorch peers also run on CUDA where there is one, and then report the time on the device too.
"""

from __future__ import annotations

import argparse
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import flaws

Run = Callable[[], object]
CORES = os.cpu_count() or 1
RANDOM = np.random.default_rng(0)


@dataclass
class Prepared:
    whole: Run
    on_device: Run | None = None


def uniform(*shape: int) -> NDArray[np.float32]:
    return RANDOM.random(shape, dtype=np.float32)


def best_seconds(run: Run) -> float:
    """Follow the rule of `scoria bench`: one run to warm up, then 3 to 100 for about a second."""
    run()
    times: list[float] = []
    while len(times) < 3 or (len(times) < 100 and sum(times) < 1):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def with_torch(device: str, compute: Callable[..., list[Any]], *arrays: NDArray[Any]) -> Prepared:
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise ImportError("this PyTorch sees no CUDA device")

    def upload() -> list[Any]:
        return [torch.from_numpy(array).to(device) for array in arrays]

    resident = upload()

    def on_device() -> None:
        compute(*resident)
        torch.cuda.synchronize()

    return Prepared(lambda: [out.detach().cpu() for out in compute(*upload())], on_device if device == "cuda" else None)


def fbp_silx(count: int, side: int) -> Prepared:
    from silx.opencl.backprojection import Backprojection

    stack, plan = uniform(count, side, side), Backprojection((side, side))
    return Prepared(lambda: list(map(plan.filtered_backprojection, stack)))


def fbp_astra(count: int, side: int) -> Prepared:
    import astra

    stack = uniform(count, side, side)
    rays = astra.create_proj_geom("parallel", 1.0, side, np.arange(side) * np.pi / side)
    operator = astra.OpTomo(astra.create_projector("linear", rays, astra.create_vol_geom(side, side)))
    return Prepared(lambda: list(map(partial(operator.reconstruct, "FBP"), stack)))


def signal(shape: tuple[int, ...]) -> NDArray[np.complex64]:
    return uniform(*shape, 2).view(np.complex64).reshape(shape)


def fft_clfft(shape: tuple[int, ...], axes: tuple[int, ...]) -> Prepared:
    from silx.math.fft.clfft import CLFFT

    data = signal(shape)
    return Prepared(partial(CLFFT(template=data, axes=axes).fft, data))


def fft_fftw(shape: tuple[int, ...], axes: tuple[int, ...]) -> Prepared:
    import pyfftw

    plan = pyfftw.builders.fftn(signal(shape), axes=axes, threads=CORES, planner_effort="FFTW_MEASURE")
    plan.input_array[...] = signal(shape)  # planning overwrites it
    return Prepared(plan.execute)


def fft_scipy(shape: tuple[int, ...], axes: tuple[int, ...]) -> Prepared:
    import scipy.fft

    return Prepared(partial(scipy.fft.fftn, signal(shape), axes=axes, workers=CORES))


def fft_torch(device: str, shape: tuple[int, ...], axes: tuple[int, ...]) -> Prepared:
    import torch

    return with_torch(device, lambda data: [torch.fft.fftn(data, dim=axes)], signal(shape))


def sample_levels(value: Any, shapes: Any, locations: Any, weights: Any) -> Any:
    """Deformable attention in plain PyTorch, for a machine that has CUDA but not mmcv."""
    import torch

    batch, queries, heads = locations.shape[:3]
    total, start = 0, 0
    for level, (rows, columns) in enumerate(shapes.tolist()):
        image = value[:, start : start + rows * columns].permute(0, 2, 3, 1).reshape(batch * heads, -1, rows, columns)
        grid = 2 * locations[:, :, :, level].transpose(1, 2).flatten(0, 1) - 1
        samples = torch.nn.functional.grid_sample(image, grid, align_corners=False)
        total = total + (samples * weights[:, :, :, level].transpose(1, 2).flatten(0, 1)[:, None]).sum(-1)
        start += rows * columns
    return torch.reshape(total, (batch, -1, queries)).transpose(1, 2)


def attention(device: str, attend: Callable[..., Any], batch: int, backward: bool) -> Prepared:
    import torch

    shapes = torch.tensor([[88, 88], [44, 44], [22, 22], [11, 11]])

    def compute(*inputs: Any) -> list[Any]:
        value, locations, weights = (tensor.detach().requires_grad_(backward) for tensor in inputs)
        output = attend(value, shapes, locations, weights)
        return [output, *torch.autograd.grad(output.sum(), (value, locations, weights))] if backward else [output]

    samples = (batch, 10000, 8, 4, 4)
    value = uniform(batch, int(shapes.prod(1).sum()), 8, 32)
    return with_torch(device, compute, value, uniform(*samples, 2), uniform(*samples))


def attention_mmcv(batch: int, backward: bool) -> Prepared:
    from mmcv.ops.multi_scale_deform_attn import multi_scale_deformable_attn_pytorch

    return attention("cpu", multi_scale_deformable_attn_pytorch, batch, backward)


def clouds(batch: int) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    return uniform(batch, 65536, 3), uniform(batch, 2048, 3), uniform(batch, 2048, 64)


def interpolate_kdtree(batch: int) -> Prepared:
    from scipy.spatial import cKDTree

    def interpolate(points: Any, centres: Any, features: Any) -> object:
        distances, nearest = cKDTree(centres).query(points, k=3, workers=CORES)
        closeness = 1 / np.maximum(np.square(distances), 1e-10)
        shares = (closeness / closeness.sum(axis=1, keepdims=True)).astype(np.float32)
        return np.einsum("nk,nkc->nc", shares, features[nearest])

    inputs = clouds(batch)
    return Prepared(lambda: list(map(interpolate, *inputs)))


def interpolate_torch(device: str, batch: int) -> Prepared:
    import torch

    def interpolate(points: Any, centres: Any, features: Any) -> Any:
        distances, nearest = torch.cdist(points, centres).topk(3, largest=False)
        closeness = distances.square().clamp_min(1e-10).reciprocal()
        return (features[nearest] * (closeness / closeness.sum(1, keepdim=True)).unsqueeze(-1)).sum(1)

    return with_torch(device, lambda *inputs: list(map(interpolate, *inputs)), *clouds(batch))


def row_slicer(scale: int) -> Callable[[], Any]:
    from scipy.sparse import csr_array

    vertices, degree = 200_000 * scale, 25
    neighbours = RANDOM.integers(vertices, size=vertices * degree, dtype=np.int32)
    offsets = degree * np.arange(vertices + 1, dtype=np.int32)
    graph = csr_array((uniform(len(neighbours)), neighbours, offsets), shape=(vertices, vertices))
    return partial(graph.__getitem__, RANDOM.permutation(vertices)[: vertices // 2])


def slice_and_upload(scale: int) -> Prepared:
    import torch

    if not torch.cuda.is_available():
        raise ImportError("this PyTorch sees no CUDA device")
    slice_rows = row_slicer(scale)

    def run() -> None:
        rows = slice_rows()
        for array in rows.indptr, rows.indices, rows.data:
            torch.from_numpy(array).cuda()
        torch.cuda.synchronize()

    return Prepared(run)


FBP_SIZES = {"fbp-slice": (1, 1024), "fbp-volume": (16, 512), "fbp-large": (2, 2048)}
FFT_SIZES = {
    "fft": (4096, 1024),
    "fft-smooth": (4096, 1000),
    "fft-prime": (4096, 1021),
    "fft-2d": (1, 2048, 2048),
    "fft-long": (1, 1 << 22),
}


def peers_of(workload: str, scale: int) -> Iterator[tuple[str, Callable[[], Prepared]]]:
    workload = workload.removesuffix("-fourier")
    if workload in FBP_SIZES:
        count, side = FBP_SIZES[workload]
        count *= scale if count > 1 else 1
        yield "silx", partial(fbp_silx, count, side)
        if workload != "fbp-large":
            yield "astra, 1 thread", partial(fbp_astra, count, side)
    elif workload in FFT_SIZES:
        batch, *sides = FFT_SIZES[workload]
        shape, axes = (batch * scale, *sides), tuple(range(1, len(sides) + 1))
        for name, prepare in ("clFFT", fft_clfft), ("FFTW", fft_fftw), ("scipy", fft_scipy):
            yield name, partial(prepare, shape, axes)
        yield "cuFFT", partial(fft_torch, "cuda", shape, axes)
    elif workload in ("msda", "msda-backward"):
        yield "mmcv", partial(attention_mmcv, scale, workload != "msda")
        for device in "cpu", "cuda":
            yield f"torch, {device}", partial(attention, device, sample_levels, scale, workload != "msda")
    elif workload == "interpolate":
        yield "k-d tree", partial(interpolate_kdtree, scale)
        for device in "cpu", "cuda":
            yield f"torch, {device}", partial(interpolate_torch, device, scale)
    elif workload in flaws.MENDS:
        yield "numpy and scipy", lambda: Prepared(flaws.prepare(workload, scale))
    elif workload == "graphcache":
        yield "scipy rows", lambda: Prepared(row_slicer(scale))
        yield "scipy rows, then upload", partial(slice_and_upload, scale)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("--skip", action="append", default=[], metavar="PEER", help="a peer that is already timed")
    parser.add_argument("--scale", type=int, default=1, help="as for scoria bench")
    arguments = parser.parse_args()
    for peer, prepare in peers_of(arguments.workload, arguments.scale):
        if peer in arguments.skip:
            continue
        row: dict[str, object] = {"workload": arguments.workload, "peer": peer}
        try:
            prepared = prepare()
            row["seconds"] = best_seconds(prepared.whole)
            if prepared.on_device:
                row["device_seconds"] = best_seconds(prepared.on_device)
        except Exception as failure:  # one peer that is missing, or refuses a size, must not hide the rest
            row["skipped"] = f"{type(failure).__name__}: {failure}"
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
