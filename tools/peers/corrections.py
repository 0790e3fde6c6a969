"""Time the corrections of rings, zingers and phase contrast against the same methods in NumPy and SciPy.

Each round times Scoria and then the peer, from host arrays to host arrays, and a figure is the median of the rounds'
ratios. The peer takes sinograms, or projections, on every core.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

Array = NDArray[np.float32]
RANDOM = np.random.default_rng(0)
ROWS, ANGLES, BINS = 4, 1500, 2048


def flawed_sinograms() -> Array:
    """Give a cylinder with every sort of stripe, and zingers in one sample of a thousand."""
    across = np.linspace(-1.2, 1.2, BINS)
    stack = 0.8 * np.sqrt(np.maximum(1 - across**2, 0)) + RANDOM.normal(0, 0.008, (ROWS, ANGLES, BINS))
    stack[..., BINS // 4] = 0.7
    stack[..., BINS // 3 : BINS // 3 + 2] += RANDOM.uniform(-0.3, 0.3, (ROWS, ANGLES, 2))
    stack[..., BINS // 2 + 10 : BINS // 2 + 40] += 0.2
    stack[RANDOM.random(stack.shape) < 0.001] -= 0.8
    return np.asarray(stack, np.float32)


def middle(a: Array, b: Array, c: Array) -> Array:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def sides(values: Array, count: int) -> tuple[Array, Array]:
    """Give the medians of count values on the left of each, and on its right."""
    medians = ndimage.median_filter(np.pad(values, count, "edge"), count)
    return medians[count // 2 :][: len(values)], medians[count + count // 2 + 1 :][: len(values)]


def judged_runs(sinogram: Array) -> Array:
    stride = (len(sinogram) - 64) // 15
    return np.stack([sinogram[run * stride :][:64] for run in range(16)])


def rings_sort(sinogram: Array) -> Array:
    columns = np.ascontiguousarray(sinogram.T)
    order = np.argsort(columns, axis=1)  # not stable, which would be slower
    ranks = np.pad(np.take_along_axis(columns, order, axis=1).T, ((0, 0), (10, 10)), "symmetric")
    # SciPy's median is far faster in one dimension than in two.
    smoothed = ndimage.median_filter(ranks.ravel(), 21).reshape(ranks.shape)[:, 10:-10]
    np.put_along_axis(columns, order, smoothed.T, axis=1)
    return np.ascontiguousarray(columns.T)


def rings_columns(sinogram: Array) -> Array:
    runs = np.pad(judged_runs(sinogram), ((0, 0), (0, 0), (1, 1)), "reflect")
    left, own, right = runs[..., :-2], runs[..., 1:-1], runs[..., 2:]
    bends, residual = np.abs(np.diff(own, 2, axis=1)), np.asarray(own - (left + right) / 2, np.float32)
    level = middle(own[:, :-2], own[:, 1:-1], own[:, 2:]).mean((0, 1))
    roughness = np.minimum(bends[:, 3:], bends[:, :-3]).mean((0, 1))
    straying = middle(residual[:, :-2], residual[:, 1:-1], residual[:, 2:]).std((0, 1))
    gap = np.abs(right - left).mean((0, 1))
    scatter = 1.6
    allowed = scatter * np.exp(np.clip(level - np.maximum(*sides(level, 9)), 0, 3) / 2)
    bad = 2 * scatter * roughness < np.minimum(*sides(roughness, 9))
    bad |= roughness > np.maximum(allowed * np.maximum(*sides(roughness, 9)), np.maximum(0.45 * gap, 0.005))
    bad |= straying > 1.5 * np.maximum(allowed * np.maximum(*sides(straying, 9)), np.maximum(gap, 0.005))
    good, filled = np.flatnonzero(~bad), sinogram.copy()
    for column in np.flatnonzero(bad):
        low, high = good[np.clip(np.searchsorted(good, column) - np.array([1, 0]), 0, len(good) - 1)]
        filled[:, column] = sinogram[:, low] + (sinogram[:, high] - sinogram[:, low]) * (column - low) / max(
            high - low, 1
        )
    return filled


def rings_all(sinogram: Array) -> Array:
    filled = rings_columns(sinogram)
    runs = judged_runs(filled)
    slope = np.diff(middle(runs[:, :-2], runs[:, 1:-1], runs[:, 2:]).mean((0, 1)))
    left, right = sides(slope, 9)
    jump = slope - (left + right) / 2
    doubt = np.abs(left - right) + np.maximum(*sides(np.abs(np.diff(slope, append=0)), 9))
    edges = np.flatnonzero(np.abs(jump) > np.maximum(4 * doubt, 0.005))
    for first, last in zip(edges[:-1], edges[1:], strict=True):
        if last - first <= 128 and abs(jump[first] + jump[last]) < 0.35 * abs(jump[first]):
            filled[:, first + 1 : last + 1] -= jump[first]
    return rings_sort(filled)


def zingers(sinogram: Array) -> Array:
    """Test every sample against its six neighbours, and only the suspects against the row and the noise."""
    margin, padded = np.log1p(0.05), np.pad(sinogram, ((1, 1), (12, 12)), "reflect")
    three = padded[:, 11:-13], padded[:, 12:-12], padded[:, 13:-11]
    least, second = np.minimum(np.minimum(three[0], three[1]), three[2]), middle(*three)
    levels = np.minimum(np.maximum(least[:-2], least[2:]), np.minimum(second[:-2], second[2:]))
    angle, column = np.nonzero(levels - sinogram > margin)
    before, own, after = (padded[angle[:, None] + row, column[:, None] + np.arange(25)] for row in range(3))
    level = np.minimum(levels[angle, column], np.median(own[:, 9:16], axis=1))
    found = level - own[:, 12] > np.maximum(margin, 4 * np.abs(np.diff(after - before)).mean(1))
    near = np.maximum([own[:, 11], own[:, 13], before[:, 12], after[:, 12]], level)
    cleaned = sinogram.copy()
    cleaned[angle[found], column[found]] = np.median(near, axis=0)[found]
    return cleaned


def each_sinogram(correct: Callable[[Array], Array]) -> Callable[[ThreadPoolExecutor], object]:
    stack = flawed_sinograms()
    return lambda pool: list(pool.map(correct, stack))


def paganin() -> Callable[[ThreadPoolExecutor], object]:
    rows, pixel = 512, 0.65e-6
    projections = RANDOM.random((12, rows, BINS), np.float32)
    area = np.pi * 1.239842e-9 / 25 * 0.05 * 500
    pad = int(np.ceil(11 * np.sqrt(area) / (2 * np.pi * pixel)))
    height, width = (fft.next_fast_len(n + 2 * pad, real=True) for n in (rows, BINS))
    squares = fft.fftfreq(height, pixel)[:, None] ** 2 + fft.rfftfreq(width, pixel) ** 2
    response = (1 / (1 + area * squares)).astype(np.float32)

    def retrieve(projection: Array) -> Array:
        padded = np.pad(np.exp(-projection), ((pad, height - rows - pad), (pad, width - BINS - pad)), "edge")
        spectrum = fft.rfft2(padded)
        spectrum *= response
        filtered = fft.irfft2(spectrum, padded.shape, overwrite_x=True)
        return np.asarray(-np.log(filtered[pad : pad + rows, pad : pad + BINS]))

    return lambda pool: list(pool.map(retrieve, projections))


PEERS: dict[str, Callable[[], Callable[[ThreadPoolExecutor], object]]] = {
    "rings-sort": lambda: each_sinogram(rings_sort),
    "rings-columns": lambda: each_sinogram(rings_columns),
    "rings-all": lambda: each_sinogram(rings_all),
    "zingers": lambda: each_sinogram(zingers),
    "paganin": paganin,
}


def best_seconds(run: Callable[[ThreadPoolExecutor], object]) -> float:
    times = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for _ in range(4):
            start = time.perf_counter()
            run(pool)
            times.append(time.perf_counter() - start)
    return min(times)


def scoria_seconds(scoria: str, workload: str) -> float:
    output = subprocess.run([scoria, "bench", workload, "--json"], capture_output=True, text=True, check=True).stdout
    return float(json.loads(output.splitlines()[-1])["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(PEERS), help=f"any of {', '.join(PEERS)}")
    parser.add_argument("--scoria", default="scoria", help="the program to time")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Correction | Scoria, ms | NumPy and SciPy, ms | Times as fast |\n| --- | ---: | ---: | ---: |")
    for workload in arguments.workloads:
        peer = PEERS[workload]()
        rounds = [(scoria_seconds(arguments.scoria, workload), best_seconds(peer)) for _ in range(arguments.rounds)]
        ours, theirs = (1e3 * statistics.median(times) for times in zip(*rounds, strict=True))
        ratio = statistics.median(peer_time / our_time for our_time, peer_time in rounds)
        print(f"| {workload} | {ours:.0f} | {theirs:.0f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
