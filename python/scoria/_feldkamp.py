"""Filtered backprojection for fan and cone beams."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import text
from ._arrays import Operand, Output, operand
from ._device import DeviceLike
from ._errors import ArgumentError, ReconWarning
from ._geometry import Geometry
from ._projection import _run, _stack_shape


def _warn_of_missing_lines(geometry: Geometry) -> None:
    turn, angles = 2 * math.pi, np.sort(np.mod(geometry._angles, 2 * math.pi))
    covered = turn - float(np.diff(angles, append=angles[0] + turn).max())
    step = covered / max(angles.size - 1, 1)
    nearer_end = min(geometry._axis[0], geometry.sinogram_shape[-1] - 1 - geometry._axis[0])
    arc = math.degrees(covered + step)
    needed = 180 + 2 * math.degrees(math.atan(max(nearer_end, 0) / geometry._source_distance))
    if arc < needed - max(2 * math.degrees(step), 2):
        message = f"The angles cover {arc:.4g}°, short of the {needed:.4g}° that are a half turn and the fan."
        warnings.warn(ReconWarning(message, "arc_too_short", {"arc": arc, "needed": needed}), stacklevel=3)
    elif nearer_end < geometry.sinogram_shape[-1] / 4 and turn - covered > 2.5 * step:
        message = "In a short scan, values are right only as far from the axis as the detector's nearer end."
        warnings.warn(ReconWarning(message, "axis_off_centre", {"axis": geometry._axis[0]}), stacklevel=3)


def feldkamp(
    sinograms: ArrayLike,
    geometry: Geometry,
    *,
    filter_name: str = "ram-lak",
    padding: str = "zero",
    circle: bool = False,
    output: Operand | None = None,
    device: DeviceLike = None,
) -> Any:
    """Reconstruct a fan or cone beam by Feldkamp's method, with Parker's weights for less than a full turn.

    A full turn whose axis is off centre has its overlap weighed. Angles that miss some lines give a `ReconWarning`.
    The sinograms and the volume must fit on the device. For a larger scan, or a raw one, see `recon`.

    Args:
        sinograms: Line integrals, shaped as `project` gives them.
        geometry: It needs a `source_distance`, and one axis.
        filter_name: "ram-lak", "shepp-logan", "cosine", "hamming", "hann", "tukey", "lanczos" or "none".
        padding: "zero", or "edge" for an object that is wider than the detector.
        circle: Zero the pixels that are more than half the detector's width from the axis.
        output: Receives the volume.
        device: Where to run.
    """
    rays = operand("sinograms", sinograms, np.float32)
    shape = _stack_shape("sinograms", rays, geometry, "sinogram_shape") + geometry.volume_shape
    if not geometry._source_distance:
        raise ArgumentError("geometry is a parallel beam: give it a source_distance, or use scoria.Backprojection")
    options = {"filter": text("filter_name", filter_name).decode(), "padding": text("padding", padding).decode()}
    outputs = {"slices": Output(shape, np.float32, output)}
    (volume,) = _run("feldkamp", outputs, {"sinograms": rays}, geometry, device, circle=bool(circle), **options)
    _warn_of_missing_lines(geometry)
    return volume
