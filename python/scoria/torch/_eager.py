"""Keeping PyTorch's tracers out of calls that have state, which no graph can hold."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch

from .._errors import UnsupportedError

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Unlike torch.compiler.disable, it does not import the compiler along with this package.
_hide_from_compiler = getattr(torch, "_disable_dynamo", lambda function: function)


def _is_recording() -> bool:
    """Tell whether jit.trace, make_fx, or an export, which rests on one of those, is under way in this thread."""
    if torch.jit.is_tracing():
        return True
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    if proxies is None:
        return False
    if hasattr(proxies, "get_proxy_mode"):
        return proxies.get_proxy_mode() is not None
    return any(isinstance(mode, proxies.ProxyTorchDispatchMode) for mode in proxies.get_torch_dispatch_modes())


def eager_only(function: _Function) -> _Function:
    """Make `torch.compile` call a function as it is. Other tracers fail, as they would freeze its results."""

    @functools.wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        if _is_recording():
            raise UnsupportedError(
                "a graph cache has state, so it cannot be traced or exported: query it outside the model"
            )
        return function(*arguments, **keywords)

    return cast(_Function, _hide_from_compiler(guarded))
