"""Time Scoria and one peer in turns, and print every time as a line of JSON."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import Any

import scoria
from peers import Peer, peers_of
from workloads import Mend, Run, workloads

Timer = Callable[[], float]  # runs something, and gives its seconds
MOST_TURNS = 200

# PoCL and lavapipe each bring an LLVM, and the two crash in one process. So these peers take their turns in a child.
OPENCL_PEERS = ("silx", "clfft")


def timer_of(run: Run) -> Timer:
    def seconds() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return seconds


def last_json(command: list[str]) -> dict[str, Any]:
    """Run a command for its last line, since peers print lines of their own."""
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    answer: dict[str, Any] = json.loads(result.stdout.splitlines()[-1])
    return answer


def bench_seconds(program: str, workload: str, scale: int, key: str = "median_seconds") -> float:
    return float(last_json([program, "bench", workload, f"--scale={scale}", "--json"])[key])


def take_turns(timers: list[Timer], fewest: int, seconds: float) -> list[list[float]]:
    """Run each once to warm up, and then all in turns for about so long. Give each one's times."""
    for timer in timers:
        timer()
    turns: list[list[float]] = []
    deadline = time.perf_counter() + seconds
    while len(turns) < fewest or (len(turns) < MOST_TURNS and time.perf_counter() < deadline):
        turns.append([timer() for timer in timers])
    return [list(times) for times in zip(*turns)]


def warm_times(run: Run) -> list[float]:
    """Follow the rule of `scoria bench`: at least three runs, for about a second."""
    return take_turns([timer_of(run)], 3, 1)[0]


@cache
def prepared_peer(workload: str, key: str, scale: int) -> Peer:
    job = workloads(scale)[workload]
    return peers_of(job)[key](job)


def name_peer(workload: str, key: str, scale: int) -> str:
    return prepared_peer(workload, key, scale).name


def time_peer(workload: str, key: str, scale: int) -> float:
    return timer_of(prepared_peer(workload, key, scale).run)()


def measure(arguments: argparse.Namespace, child: ProcessPoolExecutor) -> dict[str, object]:
    which = arguments.workload, arguments.peer, arguments.scale
    apart = arguments.peer in OPENCL_PEERS

    def ask(function: Callable[[str, str, int], Any]) -> Any:
        return child.submit(function, *which).result() if apart else function(*which)

    scoria.get_device()  # before a peer loads a C++ library that is too old for the driver
    job = workloads(arguments.scale)[arguments.workload]
    by_program = partial(bench_seconds, arguments.scoria, arguments.workload, arguments.scale)
    try:
        name = ask(name_peer)
        ours = by_program if isinstance(job, Mend) else timer_of(job.prepare())
    except ImportError as failure:
        return {"missing": str(failure)}
    our_times, peer_times = take_turns([ours, partial(ask, time_peer)], arguments.pairs, arguments.seconds)
    times: dict[str, object] = {"peer": name, "ours": our_times, "theirs": peer_times}
    on_device = None if apart else prepared_peer(*which).on_device
    if on_device:
        times["on_device"] = [by_program("device_seconds"), min(warm_times(on_device))]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("peer")
    parser.add_argument("scale", type=int)
    parser.add_argument("pairs", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("scoria")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        times = measure(parser.parse_args(), child)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
