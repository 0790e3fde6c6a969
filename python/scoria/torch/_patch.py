"""Routing mmcv's and transformers' deformable attention through Scoria.

Their functions are copied by `from ... import`, and some layers keep one as an attribute. Rebinding a name would miss
those, so a patch swaps the code inside the function itself.
"""

from __future__ import annotations

import importlib.util
import inspect
import re
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, PathFinder
from types import CodeType, ModuleType
from typing import Any

from . import _stand_ins
from ._attention import MultiScaleDeformableAttnFunction

_MMCV = "mmcv.ops.multi_scale_deform_attn"
_MODULES = re.compile(rf"{re.escape(_MMCV)}|transformers\.models\.\w+\.modeling_\w+")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "multi_scale_deformable_attn_pytorch": _stand_ins.function,
    "multi_scale_deformable_attention": _stand_ins.function,
    "multi_scale_deformable_attention_v2": _stand_ins.function_v2,
}


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


class _Router:
    """Patches the modules that are loaded. As a finder on `sys.meta_path`, it patches the others as they load."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._patches: set[Patch] = set()
        self._undoing = ExitStack()

    def add(self, patch: Patch) -> None:
        with self._lock:
            was_routing = bool(self._patches)
            self._patches.add(patch)
            if was_routing:
                return
            sys.meta_path.insert(0, self)
            self._undoing.callback(sys.meta_path.remove, self)
            for name, module in list(sys.modules.items()):
                if module is not None and _MODULES.fullmatch(name):
                    self._route(module)

    def remove(self, patch: Patch) -> None:
        with self._lock:
            self._patches.discard(patch)
            if not self._patches:
                self._undoing.close()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if _MODULES.fullmatch(name) else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_route(module: ModuleType) -> None:
            execute(module)
            self._route(module)

        spec.loader.exec_module = execute_and_route  # type: ignore[method-assign]
        return spec

    def _route(self, module: ModuleType) -> None:
        names = vars(module)
        with self._lock:
            if not self._patches:
                return
            for name, stand_in in _FUNCTIONS.items():
                if name in names:
                    self._swap_code(names[name], stand_in)
            if module.__name__ == _MMCV:
                self._replace_apply(names.get("MultiScaleDeformableAttnFunction"))
                return
            layer = names.get("MultiScaleDeformableAttention")  # in transformers 4, None or a compiled extension
            if inspect.isclass(layer) and hasattr(layer, "forward"):
                self._swap_code(layer.forward, _stand_ins.forward)

    def _swap_code(self, function: Any, stand_in: Callable[..., Any]) -> None:
        function = inspect.unwrap(function)
        is_plain = inspect.isfunction(function) and not function.__closure__
        if not is_plain or _parameters(function.__code__) != _parameters(stand_in.__code__):
            name = f"{function.__module__}.{getattr(function, '__qualname__', function)}"
            warnings.warn(f"scoria.torch.patch does not know this version of {name}, and leaves it alone", stacklevel=4)
            return
        self._undoing.callback(setattr, function, "__code__", function.__code__)
        function.__code__ = stand_in.__code__

    def _replace_apply(self, function: Any) -> None:
        """Take over mmcv's compiled op, which its layer calls for tensors on a GPU."""
        if function is not None and "apply" not in vars(function):
            function.apply = MultiScaleDeformableAttnFunction.apply
            self._undoing.callback(delattr, function, "apply")


_ROUTER = _Router()


class Patch:
    """What `patch` gives. The routing lasts until every one of these has been undone."""

    def undo(self) -> None:
        """End this patch. Doing so again does nothing."""
        _ROUTER.remove(self)

    def __enter__(self) -> Patch:
        _ROUTER.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch() -> Patch:
    """Route mmcv's and transformers' deformable attention through `ms_deform_attn`, in all threads.

    Call it once, or use it in a `with` block. It reaches models that are built, and libraries that are imported,
    before or after it. It imports neither library, and changes no layer's parameters.

    Returns:
        A context manager, which also has the method `undo()`.
    """
    if not any(name in sys.modules or importlib.util.find_spec(name) for name in ("mmcv", "transformers")):
        warnings.warn("scoria.torch.patch has nothing to do: neither mmcv nor transformers is installed", stacklevel=2)
    made = Patch()
    _ROUTER.add(made)
    return made
