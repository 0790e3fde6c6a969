"""Angles, which are radians everywhere in Python."""

from __future__ import annotations

import math
import warnings

import numpy as np
from numpy.typing import NDArray

from ._errors import ReconWarning

_TURN = 2 * math.pi * 1.02  # scans often overshoot a little
_GOLDEN = (1 + math.sqrt(5)) / 2
_GOLDEN_STEPS = (math.pi / _GOLDEN, 2 * math.pi / _GOLDEN, 2 * math.pi / _GOLDEN**2)
_SLACK = 1e-4


def _look_like_degrees(angles: NDArray[np.float64]) -> bool:
    reach, span = float(np.abs(angles).max()), float(np.ptp(angles))
    if reach <= _TURN or (reach <= 2 * _TURN and span <= _TURN):
        return False
    if np.all(angles == np.round(angles)):
        return True
    # Radians run past a turn too, over whole half turns or in steps of a golden angle.
    step = span / max(angles.size - 1, 1)
    half_turns = span / math.pi, (span + step) / math.pi
    whole = any(count > 1 and abs(count - round(count)) < _SLACK for count in half_turns)
    return not whole and all(abs(step - golden) >= _SLACK for golden in _GOLDEN_STEPS)


def warn_of_degrees(angles: NDArray[np.float64], stacklevel: int = 2) -> None:
    """Warn if radians look like degrees. `stacklevel` counts from the caller, as for `warnings.warn`."""
    if angles.size and np.isfinite(angles).all() and _look_like_degrees(angles):
        low, high = float(angles.min()), float(angles.max())
        message = (
            f"The angles run from {low:.5g} to {high:.5g}, which looks like degrees, but they are taken as radians. "
            "Convert them with numpy.deg2rad."
        )
        warnings.warn(ReconWarning(message, "like_degrees", {"low": low, "high": high}), stacklevel=stacklevel + 1)
