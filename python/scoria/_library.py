"""Loading libscoria, calling it, and owning its handles."""

from __future__ import annotations

import ctypes
import functools
import json
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from . import _abi, _errors

PATH = Path(__file__).with_name({"win32": "scoria.dll", "darwin": "libscoria.dylib"}.get(sys.platform, "libscoria.so"))

# By scoria_status. Any other is a plain Error.
_EXCEPTIONS = {
    1: _errors.ArgumentError,
    2: _errors.ArgumentTypeError,
    4: _errors.NoDeviceError,
    5: _errors.UnsupportedError,
    6: _errors.OutOfMemoryError,
    7: _errors.DeviceLostError,
    8: _errors.ForkError,
    12: _errors.MissingFileError,
    13: _errors.OutputExistsError,
    14: _errors.FileError,
}

_FORK_ADVICE = (
    "Scoria was used before this process was forked, and its threads do not survive a fork. Start workers with "
    'multiprocessing.get_context("spawn") or DataLoader(multiprocessing_context="spawn"), or use Scoria only in '
    "the main process"
)


@functools.cache
def _load() -> ctypes.CDLL:
    """Load on first use, so that the children of a process that only imports Scoria can use it."""
    try:
        library = ctypes.CDLL(str(PATH))
    except OSError as failure:
        raise _errors.Error(f"{failure}: install Scoria's wheel for this platform, which holds the library") from None
    library.scoria_last_error.restype = ctypes.c_char_p
    for name, arguments in _abi.FUNCTIONS.items():
        getattr(library, name).argtypes = arguments
    return library


def call(name: str, *arguments: object) -> None:
    """Call a function of scoria.h without the GIL, and raise if it fails."""
    library = _load()
    if status := getattr(library, name)(*arguments):
        exception = _EXCEPTIONS.get(status, _errors.Error)
        message = library.scoria_last_error().decode(errors="replace")
        raise exception(_FORK_ADVICE if exception is _errors.ForkError else _in_own_terms(message))


def _in_own_terms(message: str) -> str:
    return message.replace("scoria_device_options.submission_work", "submission_work in scoria.Device()")


def call_op(device: Handle, op: str, arrays: Mapping[str, _abi.Array | None], **options: Any) -> None:
    """Run an op of docs/c-api.md on its outputs and inputs, by their names. None leaves an optional one out.

    The option `caller` is no op's. It is a function that takes the place of scoria_call.
    """
    caller = options.pop("caller", None) or functools.partial(call, "scoria_call")
    given = [(name, array) for name, array in arrays.items() if array is not None]
    tensors = (_abi.Tensor * len(given))()
    for tensor, (name, array) in zip(tensors, given):
        tensor.describe(array).name = name.encode()
    tensors.owners = given  # type: ignore[attr-defined]  # a caller's thread may outlive this frame
    caller(device, op.encode(), tensors, len(given), json.dumps(options).encode() if options else None)


def call_for_count(name: str, *arguments: object) -> int:
    """Call a function whose last argument receives a number."""
    count = ctypes.c_int64()
    call(name, *arguments, count)
    return count.value


def call_for_list(name: str, element: type[_abi.Sized], *arguments: object) -> list[Any]:
    """Call a function that lists sized structs."""
    count = ctypes.c_int64(16)
    while True:
        found = _abi.c_list(element, [element()] * count.value)
        call(name, *arguments, count, found, len(found))
        if count.value <= len(found):
            return found[: count.value]


def _release(value: ctypes.c_uint64, parent: Handle | None) -> None:
    """Close a handle whose owner is gone. The parent is an argument so that it lives until then."""
    _load().scoria_close(value)


class Handle:
    """An object of the library's. It is closed when it is collected, or else when the interpreter exits."""

    def __init__(self, creator: str, parent: Handle | None, argument: object) -> None:
        self._as_parameter_ = value = ctypes.c_uint64()
        self._finalizer = weakref.finalize(self, _release, value, parent)
        call(creator, *([parent] if parent else []), value, argument)

    @property
    def value(self) -> int:
        return self._as_parameter_.value

    @property
    def closed(self) -> bool:
        return not self._finalizer.alive

    def close(self) -> None:
        call("scoria_close", self)
        self._finalizer()

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object that holds a Vulkan device or its memory cannot be copied or pickled")
