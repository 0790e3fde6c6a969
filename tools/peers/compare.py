"""Time Scoria's Python package in turns with its peers, and print the table of docs/performance.md, row by row."""

from __future__ import annotations

import argparse
import platform
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import scoria
from peers import CORES, peers_of
from turns import last_json
from workloads import workloads

Pairing = tuple[str, str]  # a workload and one of its peers
Times = dict[str, Any]  # as turns.py prints them

# The usual rows, and the ratio that each should reach on current lavapipe.
TARGETS: dict[Pairing, float | None] = {
    ("fbp-stack-fourier", "ifft2"): 0.75,
    ("fft", "scipy"): 1.0,
    ("fft-smooth", "scipy"): 0.8,
    ("fft-prime", "scipy"): 0.8,
    ("fft-2d", "scipy"): 1.3,
    ("fft", "fftw"): None,
    ("msda-backward", "mmcv"): 4.5,
    ("msda", "mmcv"): 5.0,
    ("msda-decoder", "mmcv"): 3.0,
    ("interpolate", "scipy"): 1.2,
    ("points-ball", "torch"): 5.0,
    ("points-sample", "torch"): 2.0,
    ("points-gather", "torch"): 1.0,
    ("points-group", "torch"): 1.0,
    ("points-voxelize", "torch"): 1.0,
    ("points-devoxelize", "torch"): 1.0,
    ("points-three-nn", "torch"): 1.0,
    ("points-three-interpolate", "torch"): 1.0,
    ("graphcache", "scipy"): 0.33,
    ("fbp-volume", "silx"): 3.0,
    ("fbp-slice", "silx"): 2.0,
    ("cone-volume", "parallel"): 0.33,
    ("sirt", "astra"): 4.0,
}

HEADER = """\
| Workload | Peer | Scoria, ms | Peer, ms | Ratio | Quartiles | Pairs | Target |
| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |"""

DEVICE_HEADER = """\
On the device alone. These are each side's best time, and are not paired.

| Workload | Peer | Scoria, ms | Peer, ms | Ratio |
| --- | --- | ---: | ---: | ---: |"""


def select(names: list[str], on_gpu: bool) -> list[Pairing]:
    """Expand WORKLOAD to its usual peers, which on a GPU include CUDA's, and WORKLOAD:all to every one."""
    known = workloads()
    pairings: list[Pairing] = []
    for name in names or dict.fromkeys(workload for workload, _ in TARGETS):
        workload, _, peer = name.partition(":")
        if workload not in known:
            raise ValueError(f"unknown workload {workload!r}, want one of {', '.join(known)}")
        offered = list(peers_of(known[workload]))
        if peer == "all":
            chosen = offered
        elif peer in offered:
            chosen = [peer]
        elif peer:
            raise ValueError(f"unknown peer {peer!r} of {workload}, want all or one of {', '.join(offered)}")
        else:
            chosen = [key for key in offered if (workload, key) in TARGETS] or offered[:1]
            if on_gpu and "cuda" in offered:
                chosen.append("cuda")
        pairings += [(workload, key) for key in chosen]
    return pairings


def time_pairing(pairing: Pairing, arguments: argparse.Namespace) -> Times:
    """Use the first interpreter that has both sides. A new process for each row keeps the rows independent."""
    script = Path(__file__).with_name("turns.py")
    job = [str(part) for part in (script, *pairing, arguments.scale, arguments.pairs, arguments.seconds)]
    reasons = []
    for python in arguments.python or [sys.executable]:
        times = last_json([python, *job, arguments.scoria])
        if "missing" not in times:
            return times
        reasons.append(times["missing"])
    return {"missing": "; ".join(dict.fromkeys(reasons))}


def figure(number: float) -> str:
    """Give three digits, or all of those before the point."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def paired_row(title: str, times: Times, target: float | None) -> str:
    ratios = np.divide(times["theirs"], times["ours"])
    lower, median, upper = np.percentile(ratios, [25, 50, 75])
    ours, theirs = (figure(1e3 * float(np.median(times[side]))) for side in ("ours", "theirs"))
    verdict = "" if target is None else f"{target:g}, {'met' if median >= target else 'missed'}"
    spread = f"{figure(lower)} to {figure(upper)}"
    return row(title, times["peer"], ours, theirs, figure(median), spread, len(ratios), verdict)


def device_row(title: str, times: Times) -> str:
    ours, theirs = times["on_device"]
    return row(title, times["peer"], figure(1e3 * ours), figure(1e3 * theirs), figure(theirs / ours))


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    models = re.findall(r"^model name\s*: (.+)", listing.read_text() if listing.exists() else "", re.MULTILINE)
    return str(models[0]) if models else platform.machine()


def print_tables(pairings: list[Pairing], arguments: argparse.Namespace, with_targets: bool) -> bool:
    """Say whether something was timed and nothing failed. A peer that is not installed is no failure."""
    print(HEADER, flush=True)
    timed, failed, device_rows = False, False, []
    for pairing in pairings:
        workload, label = pairing[0], ":".join(pairing)
        title = f"{workloads(arguments.scale)[workload].title()} (`{workload}`)"
        try:
            times = time_pairing(pairing, arguments)
        except subprocess.CalledProcessError as failure:  # one side that refuses a size must not hide the other rows
            print(f"{label} failed with status {failure.returncode}: {failure.stderr[-600:]}", file=sys.stderr)
            failed = True
            continue
        if "missing" in times:
            print(f"{label} was not run: {times['missing']}", file=sys.stderr)
            continue
        print(paired_row(title, times, TARGETS.get(pairing) if with_targets else None), flush=True)
        timed = True
        if "on_device" in times:
            device_rows.append(device_row(title, times))
    if device_rows:
        print("", DEVICE_HEADER, *device_rows, sep="\n")
    return timed and not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="WORKLOAD[:PEER]", help="such as fft, fft:fftw or fft:all")
    parser.add_argument("--pairs", type=int, default=5, help="the fewest pairs of runs in a row; default: 5")
    parser.add_argument("--seconds", type=float, default=5, help="go on with more pairs for this long; default: 5")
    parser.add_argument("--scale", type=int, default=1, help="as for scoria bench")
    parser.add_argument("--python", action="append", help="an interpreter that has peers; default: this one")
    parser.add_argument("--scoria", default="scoria", help="the program, for what Python cannot time")
    arguments = parser.parse_args()
    if arguments.pairs < 1 or arguments.scale < 1:
        parser.error(f"--pairs {arguments.pairs} and --scale {arguments.scale}, want at least 1 of each")
    with scoria.Device() as device:
        info = device.info
    try:
        pairings = select(arguments.rows, on_gpu=info.kind != "cpu")
    except ValueError as mistake:
        parser.error(str(mistake))
    print(f"On {info.name}, {info.driver}, with {CORES} cores of {processor()}:\n")
    complete = print_tables(pairings, arguments, with_targets=info.kind == "cpu" and arguments.scale == 1)
    sys.exit(0 if complete else 1)


if __name__ == "__main__":
    main()
