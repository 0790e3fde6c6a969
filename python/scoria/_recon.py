"""From a raw scan to a volume, as the command `scoria recon` does it."""

from __future__ import annotations

import ctypes
import json
import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Callable, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._angles import warn_of_degrees
from ._arguments import convert, path
from ._arrays import device_of
from ._device import DeviceLike
from ._device_array import DeviceArray, to_device
from ._errors import ArgumentError, Error, ReconWarning
from ._library import Handle, call
from ._progress import Bar, is_watched
from ._recon_arrays import Source, Target
from ._recon_flags import in_keywords, to_flags

_logger = logging.getLogger("scoria")
_PATHS = (str, bytes, os.PathLike)

Path = Union[str, "os.PathLike[str]"]
Span = Union[str, slice, range, tuple[Optional[int], ...]]


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """What `recon` made and found.

    Attributes:
        volume: (rows, height, width), or (height, width) for a sinogram. If the output is a path, this is a read-only
            map of an .npy file, and None for other formats.
        axis: The rotation axis's detector column, as given or found.
        record: All parameters and findings, as `scoria recon --json` prints them.
        events: What was found and assumed. Each has a "kind", a "message", its "values", and whether it is a "warning".
    """

    volume: Any = field(repr=False)
    axis: float
    record: dict[str, Any] = field(repr=False)
    events: list[dict[str, Any]] = field(repr=False)


def recon(
    scan: Any,
    *,
    angles: ArrayLike | Path | None = None,
    flats: Any = None,
    darks: Any = None,
    axis: float | str | None = None,
    output: Any = None,
    flats_after: Any = None,
    force: bool = False,
    preview: Path | None = None,
    monitor: bool = False,
    normalised: bool = False,
    no_log: bool = False,
    air_bins: int | None = None,
    zingers: bool = False,
    zinger_threshold: float | None = None,
    paganin: float | None = None,
    rings: bool = False,
    ring_method: str | None = None,
    ring_window: int | None = None,
    energy: float | None = None,
    detector_distance: str | float | None = None,
    pixel_size: str | float | None = None,
    source_distance: str | float | None = None,
    centre_row: float | None = None,
    sweep: str | ArrayLike | None = None,
    tilt: float | str | None = None,
    half_acquisition: bool = False,
    projections: Span | None = None,
    skip: str | int | Iterable[int] | None = None,
    angle_range: str | Sequence[float] | None = None,
    endpoint: bool = False,
    angle_unit: str | None = None,
    filter: str | None = None,
    slice_shape: str | Sequence[int] | None = None,
    grid: str | None = None,
    method: str | None = None,
    padding: str | None = None,
    circle: bool = True,
    solver: str | None = None,
    iterations: int | None = None,
    nonnegative: bool = False,
    tv_weight: float | None = None,
    unit: str | None = None,
    dtype: DTypeLike | None = None,
    range: str | Sequence[float] | None = None,
    bin: int | None = None,
    columns: Span | None = None,
    rows: Span | None = None,
    memory: str | int | None = None,
    temp_dir: Path | None = None,
    slab_rows: int | None = None,
    resume: bool = False,
    shard: str | Sequence[int] | None = None,
    device: DeviceLike = None,
    progress: bool | Callable[[int, int], object] | None = None,
) -> Reconstruction:
    """Reconstruct a raw scan: flats, darks, rotation axis and all.

    Whatever calls for a look at the result is a `ReconWarning`, and all else goes to the logger "scoria". Ctrl-C stops
    the work at the next slab, and leaves no half-written file.

    Every flag of `scoria recon --help` is a keyword, where None gives the command's default. A keyword takes the
    flag's text, or the natural value: `rows=slice(90, 99)` or `(90, 99)`, `slice_shape=(512, 640)`, `skip=[7, 40]`,
    `shard=(0, 4)`. A length is a text such as "0.65um", or metres. `tilt` and `angle_range` are in degrees.

    Args:
        scan: A path as for the command, or counts of shape (angles, rows, bins) or (angles, bins): an array, or
            anything with a shape that can be sliced, such as an h5py dataset, which is read a slab at a time.
        angles: One for each projection, in radians, or a file of them. The default is the scan file's own, and then
            even steps over a half turn.
        flats, flats_after, darks: One frame or a stack, in any of the scan's forms. They replace a file's own.
        axis: The rotation axis's detector column, with bin centres at whole numbers. The default is to find it.
        output: A path as for the command's -o, or an array or dataset to fill. The default is a new array.
        device: A `Device`, or the name or index of one. The default is `get_device()`.
        progress: Whether to draw a bar, which by default a terminal and a notebook get. Or a function that takes the
            work done and the total: slices, or for a solver thousandths.
    """
    flags = dict(locals())
    del flags["output"], flags["device"], flags["progress"]
    options, sources = _read_inputs(flags)
    to_file = isinstance(output, _PATHS)
    target = Target(None if to_file else output, sources)
    if to_file:
        options.output = path("output", output)
        if not options.output:
            raise ArgumentError("output is an empty path")
    chosen = device_of({"scan": scan, "output": output}, device)

    events, bar = [], Bar()
    draws = is_watched() if progress is None else not callable(progress) and progress
    job = _in_keywords(Handle, "scoria_recon_start", chosen._handle, options)
    try:
        for message in _messages(job):
            if message.kind == _abi.RECON_READ:
                sources[message.array].give(job, message)
            elif message.kind == _abi.RECON_SLICES:
                target.take(job, message)
            elif message.kind == _abi.RECON_EVENT:
                bar.clear()
                events.append(_tell(json.loads(message.text)))
            elif message.kind == _abi.RECON_PROGRESS and callable(progress):
                progress(message.done, message.total)
            elif message.kind == _abi.RECON_PROGRESS and draws:
                bar.show(message.done, message.total, message.text.decode())
        record = json.loads(message.text)
    finally:
        job.close()
        bar.clear()

    volume = target.volume
    if to_file and os.fsdecode(output).lower().endswith(".npy") and os.path.isfile(output):
        volume = np.load(os.fsdecode(output), mmap_mode="r")
    elif output is None and isinstance(scan, DeviceArray):
        volume = to_device(volume, device=chosen)
    return Reconstruction(volume, float(record["axis"]), record, events)


_KEYWORDS = recon.__kwdefaults__ or {}
_SWITCHES = {name for name, default in _KEYWORDS.items() if isinstance(default, bool)}


def _read_inputs(flags: dict[str, Any]) -> tuple[_abi.ReconOptions, list[Source]]:
    """Sort the keywords into the library's options, and the arrays that it will ask for."""
    options = _abi.ReconOptions()
    parts = [name for name in ("flats", "flats_after", "darks") if not isinstance(flags[name], (*_PATHS, type(None)))]
    if flags["normalised"] and parts:
        raise ArgumentError(f"normalised=True cannot go with {' or '.join(parts)}")
    if isinstance(flags["scan"], _PATHS):
        options.scan = path("scan", flags.pop("scan"))
    else:
        parts.insert(0, "scan")
    sources = [Source(name, flags.pop(name)) for name in parts]
    described = [source.describe() for source in sources]
    options.arrays, options.array_count = _abi.c_list(_abi.ReconArray, described), len(sources)

    if not isinstance(flags["angles"], (*_PATHS, type(None))):
        angles = convert("angles", flags.pop("angles"), np.float64)
        if angles.ndim != 1 or angles.size == 0:
            raise ArgumentError(f"angles has shape {angles.shape}, want one angle for each projection")
        if flags["angle_unit"] in (None, "auto"):
            warn_of_degrees(angles, stacklevel=3)
        options.angles, options.angle_count = _abi.c_list(ctypes.c_double, angles), len(angles)
    listed = to_flags(flags)
    options.flags, options.flag_count = _abi.c_list(ctypes.c_char_p, listed), len(listed)
    return options, sources


def _in_keywords(function: Callable[..., Any], *arguments: object) -> Any:
    """Call the library, whose errors name flags."""
    try:
        return function(*arguments)
    except Error as error:
        raise type(error)(in_keywords(str(error), _KEYWORDS, _SWITCHES)) from None


def _messages(job: Handle) -> Iterator[_abi.ReconMessage]:
    """Give each message up to the last. Idle ones come often enough for Python to see a signal."""
    message = _abi.ReconMessage()
    while message.kind != _abi.RECON_DONE:
        _in_keywords(call, "scoria_recon_next", job, message)
        yield message


def _tell(event: dict[str, Any]) -> dict[str, Any]:
    event["message"] = in_keywords(event["message"], _KEYWORDS, _SWITCHES)
    if event["kind"] == "axis_weak":  # it follows on from a note, which is not shown
        event["message"] = f"the axis was found at column {event['values']['axis']:.2f}, but {event['message']}"
    if event["warning"]:
        warnings.warn(ReconWarning(event["message"], event["kind"], event["values"]), stacklevel=3)
    else:
        _logger.info("%s", event["message"])
    return event
