"""Long calls that tell of their progress, and that Ctrl-C stops."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from . import _abi
from ._library import call


class Progress(NamedTuple):
    """One iteration of a solver, on a batch of slices."""

    iteration: int  # from 1, and again for each batch
    done: float  # the share of the whole call
    residual: float  # the batch's |Ax - b| / |b|


def _next(heard: queue.SimpleQueue[Progress | None]) -> Progress | None:
    """Wake now and then, since a signal that reaches another thread does not end this one's wait."""
    while True:
        with contextlib.suppress(queue.Empty):
            return heard.get(timeout=0.1)


def watching(progress: Callable[[Progress], object] | None) -> Callable[..., None]:
    """Give a stand-in for scoria_call that leaves this thread free to hear of iterations, and of signals.

    Python raises KeyboardInterrupt only while the main thread runs Python, and ctypes would swallow one that was raised
    inside a callback. So the library is called on another thread.
    """

    def call_watched(*arguments: object) -> None:
        heard: queue.SimpleQueue[Progress | None] = queue.SimpleQueue()
        stop = threading.Event()

        def watch(_: object, iteration: int, done: float, residual: float) -> bool:
            if progress:
                heard.put(Progress(iteration, done, residual))
            return stop.is_set()

        with ThreadPoolExecutor(1) as worker:
            try:
                outcome = worker.submit(call, "scoria_call_watched", *arguments, _abi.Watcher(watch), None)
                outcome.add_done_callback(lambda _: heard.put(None))
                for event in iter(lambda: _next(heard), None):
                    if progress:
                        progress(event)
            finally:
                stop.set()
        outcome.result()

    return call_watched
