"""A progress bar of one line, for a terminal or a notebook."""

from __future__ import annotations

import math
import sys
import time

_WIDTH = 30
_SECONDS_BETWEEN_DRAWS = 0.1


def is_watched() -> bool:
    """Tell whether standard error is shown to someone as it is written."""
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__)


class Bar:
    def __init__(self) -> None:
        self._start, self._drawn_at, self._length = time.monotonic(), -math.inf, 0

    def show(self, done: int, total: int, text: str) -> None:
        now, share = time.monotonic(), done / total if total else 1
        if done == 0:
            self._start = now
        if now - self._drawn_at < _SECONDS_BETWEEN_DRAWS and done < total:
            return
        self._drawn_at = now
        line = f"{share:4.0%} |{'#' * int(_WIDTH * share):<{_WIDTH}}| "
        line += f"{done}/{total} slices" if text == "slices" else text
        if 0 < share < 1:
            line += f", {(now - self._start) * (1 - share) / share:.0f} s left"
        self._draw(line)

    def clear(self) -> None:
        if self._length:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._length}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._length = len(line)
