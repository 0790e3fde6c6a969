"""What the stand-ins for silx's classes share."""

from __future__ import annotations

import functools
from typing import Any

from ._arguments import integer, text
from ._device import Device, DeviceLike, Resource, devices, get_device
from ._errors import ArgumentError, NoDeviceError, UnsupportedError

_KINDS = {
    "all": {"discrete", "integrated", "virtual", "other", "cpu"},
    "gpu": {"discrete", "integrated", "virtual"},
    "cpu": {"cpu"},
    "acc": {"other"},
}


def choose_device(
    device: DeviceLike,
    ctx: object,
    devicetype: str | None = None,
    platformid: int | None = None,
    deviceid: int | None = None,
) -> Device:
    """Turn silx's device arguments into a device. Vulkan lists all devices together, as if on one platform."""
    # An OpenCL context says where silx would work, which changes no result on host arrays.
    if ctx is not None and not hasattr(ctx, "devices"):
        raise UnsupportedError(f"ctx is a {type(ctx).__name__}, and no OpenCL context: choose with device= instead")
    if platformid not in (None, 0):
        raise UnsupportedError(
            f"platformid is {platformid!r}, but Vulkan has one platform: choose with device= instead"
        )
    wanted = "all" if devicetype is None else text("devicetype", devicetype).decode().lower()
    if wanted not in _KINDS:
        raise ArgumentError(f"devicetype is {devicetype!r}, want one of {', '.join(_KINDS)}")
    if deviceid is not None:
        if device is not None:
            raise ArgumentError(f"device is {device!r} and deviceid is {deviceid!r}, want only one of them")
        device = integer("deviceid", deviceid, least=0)
    chosen = get_device(device)
    if chosen.info.kind in _KINDS[wanted]:
        return chosen
    if device is not None:
        raise NoDeviceError(f"devicetype is {devicetype!r}, but {chosen.info.name} is of kind {chosen.info.kind}")
    listed = devices()
    for info in listed:
        if info.kind in _KINDS[wanted]:
            return get_device(info.index)
    raise NoDeviceError(f"devicetype is {devicetype!r}, but there is only {'; '.join(info.name for info in listed)}")


class Plan(Resource):
    """A plan that is pickled as its arguments, so that a worker process makes it again on a device of its own."""

    _arguments: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._arguments), ()
