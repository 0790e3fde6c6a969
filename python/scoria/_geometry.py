"""The geometry that the projector and the solvers share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._angles import warn_of_degrees
from ._arguments import convert, integer, integers
from ._errors import ArgumentError, ArgumentTypeError


def finite(name: str, values: ArrayLike, most_dimensions: int = 0) -> tuple[float, ...]:
    array = convert(name, values, np.float64)
    if array.ndim > most_dimensions:
        raise ArgumentError(f"{name} has shape {array.shape}, want {'a list' if most_dimensions else 'a number'}")
    numbers = tuple(array.ravel().tolist())
    if not numbers or not all(map(math.isfinite, numbers)):
        raise ArgumentError(f"{name} is {np.array2string(array, threshold=8)}, want finite numbers")
    return numbers


class Geometry:
    """A parallel, fan or cone beam, and the volume in it. Lengths are in voxels: bins, as they are at the axis.

    Args:
        angles: One for each row of a sinogram, in radians and in any order.
        bins: The detector's width.
        slice_shape: (height, width), with the axis at its middle. The default is `bins` for both.
        axis: The axis's detector column, or one for each angle. The default is the middle, (bins - 1) / 2.
        source_distance: From the source to the axis. It makes the beam a fan, or with `rows` a cone.
        rows: The height of a cone beam's detector.
        centre_row: The row that is level with the source. The default is the middle.
        slices: How many a cone beam's volume has. The default is `rows`.
        first_slice: The row that its first slice is level with, which may be off the detector.

    Attributes:
        volume_shape: (height, width), or for a cone (slices, height, width).
        sinogram_shape: (angles, bins), or for a cone (rows, angles, bins).
    """

    __module__ = "scoria"

    def __init__(
        self,
        angles: ArrayLike,
        bins: int,
        *,
        slice_shape: Sequence[int] | None = None,
        axis: ArrayLike | None = None,
        source_distance: float | None = None,
        rows: int | None = None,
        centre_row: float | None = None,
        slices: int | None = None,
        first_slice: int = 0,
    ) -> None:
        bins = integer("bins", bins, least=1)
        self._angles = finite("angles", angles, 1)
        warn_of_degrees(np.array(self._angles))
        self._axis = finite("axis", (bins - 1) / 2 if axis is None else axis, 1)
        self.sinogram_shape: tuple[int, ...] = (len(self._angles), bins)
        self.volume_shape = (bins, bins) if slice_shape is None else integers("slice_shape", slice_shape, least=1)
        if len(self.volume_shape) != 2:
            raise ArgumentError(f"slice_shape is {slice_shape}, want (height, width)")

        self._source_distance = 0.0 if source_distance is None else finite("source_distance", source_distance)[0]
        if source_distance is not None and self._source_distance <= 0:
            raise ArgumentError(f"source_distance is {source_distance}, want one above 0, or None for a parallel beam")
        self._centre_row, self._first_slice = 0.0, integer("first_slice", first_slice)
        if rows is None:
            if centre_row is not None or slices is not None or first_slice != 0:
                raise ArgumentError("centre_row, slices and first_slice are a cone beam's: give its rows too")
            return
        if source_distance is None:
            raise ArgumentError("rows is a cone beam's: give its source_distance, or for a parallel beam leave it out")
        rows = integer("rows", rows, least=1)
        self._centre_row = finite("centre_row", (rows - 1) / 2 if centre_row is None else centre_row)[0]
        self.sinogram_shape = (rows, *self.sinogram_shape)
        self.volume_shape = (rows if slices is None else integer("slices", slices, least=1), *self.volume_shape)

    def __repr__(self) -> str:
        beam = "cone" if len(self.volume_shape) == 3 else "fan" if self._source_distance else "parallel"
        return f"<scoria.Geometry: {beam} beam, volume {self.volume_shape}, sinograms {self.sinogram_shape}>"


def beam_options(cone: bool, source_distance: float, centre_row: float, first_slice: int) -> dict[str, Any]:
    """Give the options of the library's ops."""
    options = {"cone": True, "centre_row": centre_row, "first_slice": first_slice} if cone else {}
    return {"source_distance": source_distance, **options}


def batch_shape(name: str, shape: Sequence[int], geometry: Geometry, side: str) -> tuple[int, ...]:
    """Check that a shape ends in the geometry's "volume_shape" or "sinogram_shape", and give what comes before."""
    if not isinstance(geometry, Geometry):
        raise ArgumentTypeError(f"geometry is a {type(geometry).__name__}, want a scoria.Geometry")
    own = geometry.volume_shape if side == "volume_shape" else geometry.sinogram_shape
    if tuple(shape[-len(own) :]) != own:
        raise ArgumentError(f"{name} has shape {tuple(shape)}, want one that ends in the geometry's {side}, {own}")
    return tuple(shape[: -len(own)])
