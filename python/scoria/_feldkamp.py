"""Filtered backprojection for fan and cone beams."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import text
from ._arrays import Operand, Output, operand
from ._device import DeviceLike
from ._errors import ArgumentError
from ._geometry import Geometry
from ._projection import _run, _stack_shape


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
    return _run("feldkamp", outputs, {"sinograms": rays}, geometry, device, circle=bool(circle), **options)[0]
