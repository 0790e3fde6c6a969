"""Other libraries' ways to do the workloads, from host arrays to host arrays, on every core that each can use.

A peer that is not installed raises ImportError.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import flaws
import scoria
from workloads import (
    Attention,
    CloudOp,
    Cone,
    GraphRows,
    Interpolation,
    Iterations,
    Mend,
    Reconstruction,
    Run,
    Transform,
    Workload,
    signal,
)

CORES = os.cpu_count() or 1


@dataclass
class Peer:
    name: str  # exactly what runs, with its version
    run: Run
    on_device: Run | None = None  # the same work, on inputs that are already where it runs


def torch_on(device: str) -> tuple[Any, str]:
    """Give PyTorch, and words for its version and where it runs."""
    import torch

    version = f"PyTorch {torch.__version__}"
    if device == "cpu":
        return torch, f"{version} on {torch.get_num_threads()} threads"
    if not torch.cuda.is_available():
        raise ImportError("no PyTorch that sees a CUDA device")
    return torch, f"{version}, CUDA {torch.version.cuda} on {torch.cuda.get_device_name()}"


def with_torch(what: str, device: str, compute: Callable[..., list[Any]], *arrays: NDArray[Any]) -> Peer:
    torch, where = torch_on(device)

    def upload() -> list[Any]:
        return [torch.from_numpy(array).to(device) for array in arrays]

    resident = upload()

    def whole() -> object:
        return [output.detach().cpu() for output in compute(*upload())]

    def on_device() -> None:
        compute(*resident)
        torch.cuda.synchronize()

    return Peer(f"{what}, {where}", whole, on_device if device == "cuda" else None)


def opencl_of(plan: Any) -> str:
    device = plan.ctx.devices[0]
    return f"{device.platform.name.replace('Portable Computing Language', 'PoCL')} {device.driver_version}"


def fbp_silx(job: Reconstruction) -> Peer:
    import silx
    from silx.opencl.backprojection import Backprojection

    stack, plan = job.inputs(), Backprojection((job.side, job.side))
    return Peer(f"silx {silx.version} on {opencl_of(plan)}", lambda: list(map(plan.filtered_backprojection, stack)))


def fbp_astra(job: Reconstruction) -> Peer:
    import astra

    rays = astra.create_proj_geom("parallel", 1.0, job.side, np.arange(job.side) * np.pi / job.side)
    operator = astra.OpTomo(astra.create_projector("linear", rays, astra.create_vol_geom(job.side, job.side)))
    stack, reconstruct = job.inputs(), partial(operator.reconstruct, "FBP")
    return Peer(f"ASTRA {astra.__version__}'s FBP on one core", lambda: list(map(reconstruct, stack)))


def cone_as_parallel(job: Cone) -> Peer:
    plan = scoria.Backprojection((job.ANGLES, job.SIDE), grid="centred")
    return Peer("Scoria's parallel beam, with as many updates", partial(plan, job.inputs()))


def sirt_astra(job: Iterations) -> Peer:
    import astra

    rays = astra.create_proj_geom("parallel", 1.0, job.SIDE, job.angles())
    operator = astra.OpTomo(astra.create_projector("linear", rays, astra.create_vol_geom(job.SIDE, job.SIDE)))
    stack, reconstruct = job.inputs(), partial(operator.reconstruct, "SIRT", iterations=job.ITERATIONS)
    return Peer(f"ASTRA {astra.__version__}'s SIRT on one core", lambda: list(map(reconstruct, stack)))


def fbp_inverse_fft(job: Reconstruction) -> Peer:
    """Stand in for gridrec, which takes each pair of slices through one complex grid of twice their side."""
    import scipy.fft

    grids = signal((job.count + 1) // 2, 2 * job.side, 2 * job.side)
    name = f"scipy.fft.ifft2 {scipy.__version__} of {len(grids)} grids of {2 * job.side:,}², on all cores"
    return Peer(name, partial(scipy.fft.ifft2, grids, workers=CORES))


def fft_scipy(job: Transform) -> Peer:
    import scipy.fft

    run = partial(scipy.fft.fftn, job.inputs(), axes=job.axes(), workers=CORES)
    return Peer(f"scipy.fft {scipy.__version__} on all cores", run)


def fft_fftw(job: Transform) -> Peer:
    import pyfftw

    plan = pyfftw.builders.fftn(job.inputs(), axes=job.axes(), threads=CORES, planner_effort="FFTW_MEASURE")
    plan.input_array[...] = job.inputs()  # planning overwrites it
    return Peer(f"pyFFTW {pyfftw.__version__} on all cores, into its own array", plan.execute)


def fft_clfft(job: Transform) -> Peer:
    import gpyfft.gpyfftlib
    from silx.math.fft.clfft import CLFFT

    data = job.inputs()
    plan = CLFFT(template=data, axes=job.axes())
    version = ".".join(map(str, gpyfft.gpyfftlib.GpyFFT().get_version()))
    return Peer(f"clFFT {version} through silx, on {opencl_of(plan)}", partial(plan.fft, data))


def fft_cufft(job: Transform) -> Peer:
    import torch

    return with_torch("cuFFT", "cuda", lambda data: [torch.fft.fftn(data, dim=job.axes())], job.inputs())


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


def attention_torch(device: str, job: Attention) -> Peer:
    return with_torch("grid_sample", device, partial(job.step, sample_levels), *job.inputs())


def attention_mmcv(job: Attention) -> Peer:
    import mmcv
    from mmcv.ops.multi_scale_deform_attn import multi_scale_deformable_attn_pytorch

    step = partial(job.step, multi_scale_deformable_attn_pytorch)
    return with_torch(f"mmcv {mmcv.__version__}'s PyTorch path", "cpu", step, *job.inputs())


def interpolate_kdtree(job: Interpolation) -> Peer:
    import scipy.spatial

    def interpolate(points: Any, centres: Any, features: Any) -> object:
        distances, nearest = scipy.spatial.cKDTree(centres).query(points, k=3, workers=CORES)
        closeness = 1 / np.maximum(np.square(distances), 1e-10)
        shares = (closeness / closeness.sum(axis=1, keepdims=True)).astype(np.float32)
        return np.einsum("nk,nkc->nc", shares, features[nearest])

    inputs = job.inputs()
    name = f"scipy {scipy.__version__}'s cKDTree on all cores, then numpy.einsum"
    return Peer(name, lambda: list(map(interpolate, *inputs)))


def interpolate_torch(device: str, job: Interpolation) -> Peer:
    import torch

    def interpolate(points: Any, centres: Any, features: Any) -> Any:
        distances, nearest = torch.cdist(points, centres).topk(3, largest=False)
        closeness = distances.square().clamp_min(1e-10).reciprocal()
        return (features[nearest] * (closeness / closeness.sum(1, keepdim=True)).unsqueeze(-1)).sum(1)

    return with_torch("cdist and topk", device, lambda *inputs: list(map(interpolate, *inputs)), *job.inputs())


def cloud_torch(device: str, job: CloudOp) -> Peer:
    import plain_points

    arrays, numbers = job.arguments()
    return with_torch("Plain ops", device, partial(job.step, plain_points, numbers), *arrays)


def rows_scipy(job: GraphRows) -> Peer:
    import scipy.sparse

    offsets, ids, weights = job.rows(job.vertices)
    graph = scipy.sparse.csr_array((weights, ids, offsets), shape=(job.vertices, job.vertices))
    return Peer(f"scipy {scipy.__version__}'s CSR row slicing, on one core", partial(graph.__getitem__, job.keys()))


def rows_scipy_then_upload(job: GraphRows) -> Peer:
    torch, where = torch_on("cuda")
    slicing = rows_scipy(job)

    def run() -> None:
        rows: Any = slicing.run()
        for array in rows.indptr, rows.indices, rows.data:
            torch.from_numpy(array).cuda()
        torch.cuda.synchronize()

    return Peer(f"{slicing.name}, then an upload by {where}", run)


def mend_numpy(job: Mend) -> Peer:
    import scipy

    # A reconstruction corrects a slab that is on the device already, so the time without Scoria's copies counts too.
    run = flaws.prepare(job.name, job.scale)
    return Peer(f"NumPy {np.__version__} and scipy {scipy.__version__}, on one core", run, run)


_PEERS: dict[type, dict[str, Callable[[Any], Peer]]] = {
    Reconstruction: {"silx": fbp_silx, "astra": fbp_astra, "ifft2": fbp_inverse_fft},
    Cone: {"parallel": cone_as_parallel},
    Iterations: {"astra": sirt_astra},
    Transform: {"scipy": fft_scipy, "fftw": fft_fftw, "clfft": fft_clfft, "cuda": fft_cufft},
    Attention: {
        "mmcv": attention_mmcv,
        "torch": partial(attention_torch, "cpu"),
        "cuda": partial(attention_torch, "cuda"),
    },
    Interpolation: {
        "scipy": interpolate_kdtree,
        "torch": partial(interpolate_torch, "cpu"),
        "cuda": partial(interpolate_torch, "cuda"),
    },
    CloudOp: {"torch": partial(cloud_torch, "cpu"), "cuda": partial(cloud_torch, "cuda")},
    GraphRows: {"scipy": rows_scipy, "cuda": rows_scipy_then_upload},
    Mend: {"numpy": mend_numpy},
}


def peers_of(job: Workload) -> dict[str, Callable[[Any], Peer]]:
    """Give the functions that prepare a workload's peers. The first is the usual one."""
    return _PEERS[type(job)]
