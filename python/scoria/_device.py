"""Listing, opening and choosing devices."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass
from typing import Any, TypeVar, Union

from . import _abi
from ._arguments import integer, text
from ._library import Handle, call, call_for_list
from ._llvm import warn_of_clash

_Self = TypeVar("_Self", bound="Resource")


class Resource:
    """Something that holds device memory until it is closed or collected."""

    _handle: Handle

    def close(self) -> None:
        """Free the device memory now. Any later use is an error."""
        self._handle.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@dataclass(frozen=True)
class DeviceInfo:
    """A GPU or a software driver. `kind` is "discrete", "integrated", "virtual", "other" or "cpu"."""

    index: int
    name: str
    driver: str
    uuid: str
    kind: str
    memory_bytes: int
    has_float64: bool


@dataclass(frozen=True)
class MemoryUsage:
    """What a device holds. `cached_bytes` is the part of `used_bytes` that `Device.clear_cache` would free."""

    used_bytes: int
    reserved_bytes: int
    cached_plans: int
    cached_bytes: int


def _read_info(info: Any) -> DeviceInfo:
    name, driver, uuid, kind = (field.decode() for field in (info.name, info.driver, info.uuid, info.kind))
    return DeviceInfo(info.index, name, driver, uuid, kind, info.memory_bytes, bool(info.has_float64))


def devices() -> list[DeviceInfo]:
    """List the devices, best first. Software drivers come last."""
    return [_read_info(info) for info in call_for_list("scoria_list_devices", _abi.DeviceInfo)]


def _selector(name: object) -> str:
    if name is None:
        return ""
    return name if isinstance(name, str) else str(integer("device", name, least=0))


class Device(Resource):
    """An open device. Closing it also closes the plans and caches that were made on it.

    Args:
        name: An index into `devices()`, a UUID, or part of a device's or driver's name. The default is the
            environment variable SCORIA_DEVICE, and then the best device.
        cache_bytes: The most device memory to keep in idle plans and programs. The default is 1 GiB, or a
            quarter of the device's memory if that is less.
        validate: Turn on the Khronos validation layer, and raise whatever it reports.
        submission_work: The most operations in one submission to the device. Lower it if a display GPU's watchdog
            ends the work, which shows as `DeviceLostError`. The default suits the sort of device.
    """

    info: DeviceInfo

    def __init__(
        self,
        name: str | int | None = None,
        *,
        cache_bytes: int | None = None,
        validate: bool = False,
        submission_work: int | None = None,
    ) -> None:
        options = _abi.DeviceOptions(device=text("device", _selector(name)), validate=bool(validate))
        if cache_bytes is not None:
            options.cache_bytes = integer("cache_bytes", cache_bytes, least=0) or -1
        if submission_work is not None:
            options.submission_work = integer("submission_work", submission_work, least=1)
        self._handle = Handle("scoria_device_open", None, options)
        info = _abi.DeviceInfo()
        call("scoria_device_get_info", self._handle, info)
        self.info = _read_info(info)
        self._max_group_threads: int = info.max_group_threads
        warn_of_clash(self.info.name)

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def type(self) -> str:
        """The kind of device as silx names it: "CPU", "GPU" or "ACC"."""
        return {"cpu": "CPU", "other": "ACC"}.get(self.info.kind, "GPU")

    def memory_usage(self) -> MemoryUsage:
        usage = _abi.DeviceUsage()
        call("scoria_device_get_usage", self._handle, usage)
        return MemoryUsage(usage.used_bytes, usage.reserved_bytes, usage.cached_plans, usage.cached_bytes)

    def clear_cache(self) -> None:
        """Free the plans and programs that are being kept for reuse."""
        call("scoria_device_clear_cache", self._handle)

    def __repr__(self) -> str:
        return f"<scoria.Device {self.info.index}: {self.info.name}{', closed' if self._handle.closed else ''}>"


DeviceLike = Union[Device, str, int, None]

_chosen: DeviceLike = None
_shared: dict[str, Device] = {}  # by selector
_lock = threading.RLock()


def _renew_lock() -> None:
    """A thread that held the lock does not exist in a forked child, which must get as far as its error."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def _open_shared(device: DeviceLike) -> Device:
    if isinstance(device, Device):
        return device
    selector = _selector(device)
    with _lock:
        if selector not in _shared or _shared[selector]._handle.closed:
            _shared[selector] = Device(selector)
        return _shared[selector]


def get_device(device: DeviceLike = None) -> Device:
    """Give the device that an argument `device` stands for: by default, the one chosen with `set_device`.

    A device that is given by name or index is opened once and shared. If it has been closed, it is opened again.
    """
    return _open_shared(_chosen if device is None else device)


def set_device(device: DeviceLike) -> None:
    """Choose the device, in all threads, of the PyTorch functions and of objects that are made without one.

    None goes back to the default of `Device`.
    """
    global _chosen
    if device is not None:
        _open_shared(device)
    _chosen = device
