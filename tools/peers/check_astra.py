"""Compare the projector, SIRT and CGLS with ASTRA's CPU code, for parallel and fan beams."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoria

Array = NDArray[np.float32]
HEIGHT, WIDTH, BINS, SOURCE_DISTANCE = 72, 80, 120, 150.0


def blobs() -> Array:
    """Give a smooth slice with no symmetry, so that a mirrored or turned geometry shows."""
    y, x = np.indices((HEIGHT, WIDTH))
    places = (30, 25, 7, 1.0), (52, 45, 5, 2.0), (22, 50, 3.5, 1.5)
    total = sum(peak * np.exp(-((x - u) ** 2 + (y - v) ** 2) / (2 * size**2)) for u, v, size, peak in places)
    return np.asarray(total, np.float32)


def difference(ours: Array, theirs: Array) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def operator_of(model: str, *rays: Any) -> Any:
    import astra

    volume = astra.create_vol_geom(HEIGHT, WIDTH)
    return astra.OpTomo(astra.create_projector(model, astra.create_proj_geom(*rays), volume))


def fan_ray_by_ray(angles: NDArray[np.float64]) -> Any:
    """ASTRA has Joseph's model only for parallel beams, so make each ray of a fan such a beam, of one bin."""
    theta, u = (grid.ravel() for grid in np.meshgrid(angles, np.arange(BINS) - (BINS - 1) / 2, indexing="ij"))
    # Points are x + iy, with y up.
    source, target = 1j * SOURCE_DISTANCE * np.exp(1j * theta), u * np.exp(1j * theta)
    direction = (target - source) / abs(target - source)
    vectors = np.stack([direction, target, 1j * direction], axis=1).view(np.float64)
    return operator_of("linear", "parallel_vec", 1, vectors)


def compare(geometry: scoria.Geometry, operator: Any) -> Iterator[tuple[str, float]]:
    theirs = operator.FP(blobs())
    sinogram = theirs.reshape(geometry.sinogram_shape)
    yield "projections", difference(scoria.project(blobs(), geometry), sinogram)
    yield "adjoint", difference(scoria.backproject(sinogram, geometry), operator.BP(theirs))
    for solver, iterations, nonnegative in ("sirt", 30, False), ("sirt", 30, True), ("cgls", 5, False):
        ours = scoria.solve(sinogram, geometry, solver, iterations=iterations, nonnegative=nonnegative).volume
        want = operator.reconstruct(solver.upper(), theirs, iterations, {"MinConstraint": 0} if nonnegative else {})
        yield f"{'nonnegative ' if nonnegative else ''}{solver}", difference(ours, want)


def main() -> None:
    scoria.get_device()  # before ASTRA loads a C++ library that is too old for the driver
    half, full = np.linspace(0, np.pi, 45, endpoint=False), np.linspace(0, 2 * np.pi, 90, endpoint=False)
    parallel = scoria.Geometry(half, BINS, slice_shape=(HEIGHT, WIDTH))
    fan = scoria.Geometry(full, BINS, slice_shape=(HEIGHT, WIDTH), source_distance=SOURCE_DISTANCE)
    beams = {
        "parallel": compare(parallel, operator_of("linear", "parallel", 1.0, BINS, half)),
        "fan": compare(fan, fan_ray_by_ray(full)),
    }
    results = [(f"{beam} {what}", found, 1e-4) for beam, comparisons in beams.items() for what, found in comparisons]

    # ASTRA's own fan has another model, which agrees as far as the slice is smooth. Its source is on the other side,
    # so its fan is ours half a turn on, with the bins reversed.
    strips = operator_of("strip_fanflat", "fanflat", 1.0, BINS, full + np.pi, SOURCE_DISTANCE, 0).FP(blobs())
    results.append(("fan projections, by strips", difference(scoria.project(blobs(), fan), strips[:, ::-1]), 2e-3))

    for what, found, tolerance in results:
        print(f"{what}: {found:.2g} from ASTRA's, at most {tolerance:g}")
    sys.exit(not all(found <= tolerance for _, found, tolerance in results))


if __name__ == "__main__":
    main()
