"""Time Scoria and its peers in one run, and print a Markdown table for each workload."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# The peer that a workload is held against, and how many times as fast Scoria should be on current lavapipe.
TARGETS = {
    "fbp-volume": ("silx", 3.0),
    "fbp-slice": ("silx", 2.0),
    "fft": ("clFFT", 1.5),
    "msda": ("mmcv", 5.0),
    "msda-backward": ("mmcv", 2.5),
    "interpolate": ("k-d tree", 1.2),
    "graphcache": ("scipy rows", 0.33),
}

Row = dict[str, Any]


def json_lines(command: list[str], environment: dict[str, str] | None = None) -> list[Row]:
    """Run a command for its JSON lines. If it fails, say so and give those that it printed."""
    result = subprocess.run(command, env={**os.environ, **(environment or {})}, capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{command[0]} failed: {result.stderr.strip()[-300:]}", file=sys.stderr)
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


def time_peers(job: list[str], interpreters: list[str]) -> dict[str, Row]:
    """Time each peer under the first interpreter that has it."""
    rows: dict[str, Row] = {}
    for python in interpreters:
        skips = [f"--skip={peer}" for peer, row in rows.items() if "seconds" in row]
        for row in json_lines([python, str(Path(__file__).with_name("peers.py")), *job, *skips]):
            rows[row["peer"]] = row
    return rows


def time_scoria(scoria: str, job: list[str], drivers: list[str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for name, _, manifest in (driver.partition("=") for driver in drivers):
        environment = {"VK_ICD_FILENAMES": manifest, "VK_DRIVER_FILES": manifest} if manifest else {}
        for row in json_lines([scoria, "bench", *job, "--json"], environment):
            rows[f"Scoria, {name or row['device']}"] = row
    return rows


def print_table(workload: str, ours: dict[str, Row], peers: dict[str, Row]) -> None:
    timed = {name: row for name, row in peers.items() if "seconds" in row}
    baseline, target = TARGETS.get(workload, (next(iter(timed), ""), None))
    print(f"\n### {workload}" + (f" (target: {target:g} times {baseline})" if target else ""))
    print(f"\n| | ms | on the device | times {baseline or 'a peer'} | error |\n| --- | ---: | ---: | ---: | ---: |")
    for name, row in {**ours, **timed}.items():
        device = f"{1e3 * row['device_seconds']:.2f}" if "device_seconds" in row else ""
        ratio = f"{timed[baseline]['seconds'] / row['seconds']:.2f}" if baseline in timed else ""
        error = f"{row['rel_error']:.1e}" if "rel_error" in row else ""
        print(f"| {name} | {1e3 * row['seconds']:.2f} | {device} | {ratio} | {error} |")
    if missing := [name for name in peers if name not in timed]:
        print(f"\nNot run: {'; '.join(missing)}.")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(TARGETS), help="see scoria bench --list")
    parser.add_argument("--scoria", default="scoria", help="the program to time")
    parser.add_argument("--driver", action="append", metavar="NAME=MANIFEST", help="default: the best device")
    parser.add_argument("--python", action="append", help="an interpreter that has peers; default: this one")
    parser.add_argument("--scale", type=int, default=1, help="as for scoria bench")
    arguments = parser.parse_args()
    drivers = arguments.driver or [""]
    complete = True
    for workload in arguments.workloads:
        job = [workload, f"--scale={arguments.scale}"]
        ours = time_scoria(arguments.scoria, job, drivers)
        print_table(workload, ours, time_peers(job, arguments.python or [sys.executable]))
        complete = complete and len(ours) == len(drivers)
    sys.exit(0 if complete else 1)


if __name__ == "__main__":
    main()
