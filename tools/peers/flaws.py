"""The mends of `scoria bench scan-flats scan-lost scan-overlap scan-tilt`, in NumPy and SciPy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Stack = NDArray[np.float32]
ROWS, BINS, AXIS, TILT_DEGREES = 8, 2048, 40.3, 0.2


def mean_fields(flats: Stack) -> Stack:
    from scipy.ndimage import uniform_filter1d

    voters = flats[:, (2 * np.arange(9) + 1) * flats.shape[1] // 18]
    centre = np.median(voters, axis=1, keepdims=True)
    spread = np.median(np.abs(voters - centre), axis=1, keepdims=True)
    keep = np.abs(flats - centre) <= 16 * np.maximum(spread, uniform_filter1d(spread, 17))
    mean: Stack = flats.mean(axis=1, where=keep)
    return mean


def leave_out_lost(counts: Stack) -> Stack:
    levels = counts[:, :, :: BINS // 128].mean(axis=2)
    weights = np.zeros_like(levels)
    for row, level in enumerate(levels):
        lit = np.flatnonzero(level >= level.mean() / 4)
        gaps = np.diff(lit, append=lit[0] + len(level))
        weights[row, lit] = (gaps + np.roll(gaps, 1)) / 2
    weighed: Stack = counts * weights[:, :, None]
    return weighed


def weigh_overlap(sinograms: Stack) -> Stack:
    outwards = (np.arange(BINS) - AXIS) / (AXIS + 0.5)
    rise = np.minimum(np.abs(outwards), 1)
    weights = (1 + np.sign(outwards) * rise * rise * (3 - 2 * rise)).astype(np.float32)
    added = int(np.ceil(BINS - 1 - 2 * AXIS))
    wide = np.zeros((*sinograms.shape[:2], added + BINS), np.float32)
    np.multiply(sinograms, weights, out=wide[:, :, added:])
    return wide


def upright(stack: Stack) -> Stack:
    from scipy.ndimage import affine_transform

    sin, cos = np.sin(np.radians(TILT_DEGREES)), np.cos(np.radians(TILT_DEGREES))
    turn, pivot = np.array([[cos, -sin], [sin, cos]]), np.array([(len(stack) - 1) / 2, BINS / 2])
    turned = np.empty_like(stack)
    for angle in range(stack.shape[1]):
        affine_transform(stack[:, angle], turn, pivot - turn @ pivot, output=turned[:, angle], order=1, mode="nearest")
    return turned


# Each workload's mend and number of frames.
MENDS: dict[str, tuple[Callable[[Stack], Stack], int]] = {
    "scan-flats": (mean_fields, 40),
    "scan-lost": (leave_out_lost, 1800),
    "scan-overlap": (weigh_overlap, 1800),
    "scan-tilt": (upright, 1800),
}


def prepare(workload: str, scale: int) -> Callable[[], Stack]:
    mend, frames = MENDS[workload]
    stack = np.random.default_rng(0).random((ROWS * scale, frames, BINS), dtype=np.float32)
    if workload == "scan-lost":
        stack[:, np.arange(frames) % 50 > 1] += 1000
    return lambda: mend(stack)
