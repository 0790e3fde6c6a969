"""Time the reference workloads through the installed Python package, beside `scoria bench`, and print a table.

Like the Go workloads, the NumPy ones reuse their output. The PyTorch ones have to allocate theirs.
"""

from __future__ import annotations

import argparse

import numpy as np

from turns import bench_seconds, warm_times
from workloads import Mend, workloads

ROUNDS = 3  # the two take turns, so that a busy moment slows both
USUAL = ["fbp-slice", "fbp-volume", "fft", "msda", "msda-backward", "interpolate", "graphcache"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=USUAL)
    parser.add_argument("--scoria", default="scoria", help="the program to compare with")
    arguments = parser.parse_args()
    print("| Workload | Go, ms | Python, ms | Python ÷ Go |\n| --- | ---: | ---: | ---: |")
    for name in arguments.workloads:
        job = workloads().get(name)
        if job is None or isinstance(job, Mend):
            parser.error(f"Python has no workload {name!r}")
        run = job.prepare(reuse_output=True)
        go, python = [], []
        for _ in range(ROUNDS):
            go.append(bench_seconds(arguments.scoria, name, 1))
            python.append(float(np.median(warm_times(run))))
        ratio = np.median(np.divide(python, go))
        print(f"| `{name}` | {1e3 * np.median(go):.1f} | {1e3 * np.median(python):.1f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
