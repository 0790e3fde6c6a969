"""The exceptions, each also the built-in one that code written for silx or PyTorch would catch, and the warning."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


class Error(RuntimeError):
    """Any failure that Scoria reports."""

    __module__ = "scoria"


class ArgumentError(Error, ValueError):
    """An argument has a wrong shape or value."""

    __module__ = "scoria"


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument, or its elements, have a wrong type."""

    __module__ = "scoria"


class FileError(Error, OSError):
    """A file cannot be read or written, as on a full disk."""

    __module__ = "scoria"


class MissingFileError(FileError, ArgumentError, FileNotFoundError):
    """A path leads nowhere."""

    __module__ = "scoria"


class OutputExistsError(FileError, ArgumentError, FileExistsError):
    """An output is there already, and was not to be replaced."""

    __module__ = "scoria"


class NoDeviceError(Error):
    """There is no Vulkan loader, no driver, or no device that matches."""

    __module__ = "scoria"


class UnsupportedError(Error, NotImplementedError):
    """The device lacks a feature, or Scoria lacks an option of the library that it stands in for."""

    __module__ = "scoria"


class OutOfMemoryError(Error, MemoryError):
    """The device ran out of memory, or a job does not fit in what it may take. The device stays usable."""

    __module__ = "scoria"


class DeviceLostError(Error):
    """The driver gave the device up. Close it, and make its plans and caches again on a new one."""

    __module__ = "scoria"


class ForkError(Error):
    """This process was forked from one that had already used Scoria."""

    __module__ = "scoria"


class ReconWarning(UserWarning):
    """A reconstruction calls for a look. `kind` names the cause, such as "axis_weak", and `values` has its facts."""

    __module__ = "scoria"

    def __init__(self, message: str, kind: str = "", values: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.kind, self.values = kind, dict(values or {})
