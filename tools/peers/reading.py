"""Time scoria recon on a device that does no work, beside h5py's read_direct of the same file.

With slices of 8 x 8 and nothing computed, what is left is the host's part: start-up, reading, decompressing and upload.
Linux only. See docs/performance.md for the method.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

FRAMES, BINS = 1024, 2048
FIELD_FRAMES = 4


class Layout(NamedTuple):
    """How a scan is stored. A chunk's rows of None are all the rows."""

    chunk: tuple[int, int | None] | None
    compression: str | None = None
    target: float | None = None


LAYOUTS = {
    "plain": Layout((1, None), target=0.35),
    "gzip": Layout((1, None), "gzip", target=1.3),
    "contiguous": Layout(None),
    "gzip-10-frames": Layout((10, None), "gzip"),
    "gzip-sinograms": Layout((FRAMES, 1), "gzip"),
    "lzf": Layout((1, None), "lzf"),
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    bytes_read: int
    peak_bytes: int


def write_scan(path: Path, layout: Layout, rows: int) -> None:
    """Write counts with photon noise, through a disc that circles the axis."""
    import h5py
    import numpy as np

    random = np.random.default_rng(1)
    angles = np.linspace(0, np.pi, FRAMES, endpoint=False)
    offsets = np.linspace(-1, 1, BINS) - 0.3 * np.cos(angles)[:, None]
    expected = (20000 * np.exp(-2 * np.sqrt(np.maximum(0.25 - offsets**2, 0)))).astype("f4")

    def noisy(mean: Any, frames: int) -> Any:
        return (mean + np.sqrt(mean) * random.standard_normal((frames, rows, BINS), "f4")).astype("u2")

    chunks = layout.chunk and (layout.chunk[0], layout.chunk[1] or rows, BINS)
    step = chunks[0] if chunks else 1
    with h5py.File(path, "w") as file:
        data = file.create_dataset(
            "exchange/data", (FRAMES, rows, BINS), "u2", chunks=chunks, compression=layout.compression
        )
        for first in range(0, FRAMES, step):
            means = expected[first : first + step, None]
            data[first : first + step] = noisy(means, len(means))
        file["exchange/data_white"] = noisy(20000.0, FIELD_FRAMES)
        file["exchange/data_dark"] = noisy(100.0, FIELD_FRAMES)
        file["exchange/theta"] = np.degrees(angles)


def time_h5py(path: Path) -> tuple[float, float]:
    """Return the seconds and CPU seconds of read_direct alone, into an array whose pages are already there."""
    import h5py
    import numpy as np

    with h5py.File(path) as file:
        data = file["exchange/data"]
        out = np.ones(data.shape, data.dtype)
        start, cpu_start = time.perf_counter(), time.process_time()
        data.read_direct(out)
        return time.perf_counter() - start, time.process_time() - cpu_start


def time_process(command: list[str]) -> Run:
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=messages, stderr=messages)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its counts last until it is reaped
        seconds = time.perf_counter() - start
        bytes_read = int(Path(f"/proc/{process.pid}/io").read_text().split()[1])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            messages.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{messages.read().decode()}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, bytes_read, usage.ru_maxrss << 10)


def compare(name: str, scan: Path, arguments: argparse.Namespace, peer: Any) -> str:
    """Return a row of the table."""
    shim = Path(__file__).parents[1] / "on-shim.sh"
    command = [str(shim), "navi31", arguments.scoria, "recon", str(scan), "--slice-shape", "8x8"]
    command += ["-o", str(scan.with_name("volume.npy")), "--force"]
    if arguments.memory:
        command += ["--memory", arguments.memory]
    time_process(command)  # fills the page cache and the cache of kernels
    turns = [(time_process(command), peer.apply(time_h5py, (scan,))) for _ in range(arguments.turns)]

    ours = Run(*(statistics.median_low(values) for values in zip(*(run for run, _ in turns))))
    seconds, cpu_seconds = (statistics.median_low(values) for values in zip(*(times for _, times in turns)))
    ratio = statistics.median(theirs / run.seconds for run, (theirs, _) in turns)
    cells = [
        name,
        f"{ours.seconds:.2f} ({ours.cpu_seconds:.2f})",
        f"{seconds:.2f} ({cpu_seconds:.2f})",
        f"{ratio:.2f}",
        str(LAYOUTS[name].target or ""),
        f"{ours.bytes_read / scan.stat().st_size:.2f}",
        f"{ours.peak_bytes >> 20} MiB",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", default=["plain", "gzip"], help=f"of {', '.join(LAYOUTS)}")
    parser.add_argument("--scoria", default="scoria", help="the program to time")
    parser.add_argument("--folder", type=Path, default=Path("out/reading"), help="where the scans are made and kept")
    parser.add_argument("--rows", type=int, default=128)
    parser.add_argument("--memory", help="as for scoria recon")
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.layouts) - set(LAYOUTS):
        parser.error(f"no layout is named {', '.join(unknown)}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print(
        "| Layout | Scoria, s (CPU) | h5py, s (CPU) | Times h5py's rate | Target | Read, over the file | Peak memory |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    # h5py works in a process of its own, since a child's peak memory starts from its parent's.
    with multiprocessing.Pool(1) as peer:
        for name in arguments.layouts:
            scan = arguments.folder / f"{name}-{arguments.rows}.h5"
            if not scan.exists():
                peer.apply(write_scan, (scan.with_suffix(".partial"), LAYOUTS[name], arguments.rows))
                scan.with_suffix(".partial").rename(scan)
            print(compare(name, scan, arguments, peer), flush=True)


if __name__ == "__main__":
    main()
