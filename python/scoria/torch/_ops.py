"""Registering an op with PyTorch, as `torch.ops.scoria.NAME`.

PyTorch's tracers record what goes through its dispatcher, and cannot see the library write to a tensor. So only the
`fill` of a registered op may call the library.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch.autograd import forward_ad

from .._errors import ArgumentTypeError, UnsupportedError
from ._tensors import HALVES

_LIBRARY = torch.library.Library("scoria", "DEF")  # the ops last as long as it does

# PyTorch 2.4 brought the calls that attach a fake kernel and a gradient to an op, and autocast by device type.
# The call that attaches a rule for autocast came in 2.7.
_REGISTERS_AUTOGRAD = hasattr(torch.library, "register_autograd")
_REGISTERS_AUTOCAST = hasattr(torch.library, "register_autocast")


def define(
    schema: str,
    *,
    results: Callable[..., Any],
    fill: Callable[..., None],
    setup_context: Callable[[Any, tuple[Any, ...], Any], None] | None = None,
    backward: Callable[..., Any] | None = None,
    autocast: bool = True,
    onnx: Callable[..., Any] | None = None,
) -> Callable[..., Any]:
    """Register an op, and give the function that calls it. That takes every argument, by position.

    Args:
        schema: As in "gather(Tensor features, Tensor indices) -> Tensor". A size is a SymInt.
        results: Takes the arguments, and gives the empty result or a tuple of them, made with `new_empty`. It is also
            the fake kernel, so it may read shapes and types but no data.
        fill: Takes what `results` gave and then the arguments, and computes the results with `_tensors.run`.
        setup_context: As in `torch.library.register_autograd`: takes (ctx, inputs, output).
        backward: Takes ctx and a gradient for each result, and gives one or None for each argument. It may call only
            PyTorch's ops and registered ones. Without it, asking for a gradient is an error.
        autocast: Whether autocast turns 16-bit arguments into float32.
        onnx: The same function in plain PyTorch, which ONNX export records instead. Without it, that is an error.
    """
    name = schema.partition("(")[0]

    def kernel(*arguments: Any) -> Any:
        outputs = results(*arguments)
        fill(outputs, *arguments)
        return outputs

    def fake(*arguments: Any) -> Any:
        outputs = results(*arguments)
        if _any_meta(arguments) and not _any_meta(outputs if isinstance(outputs, tuple) else (outputs,)):
            raise ArgumentTypeError(f"scoria::{name} got tensors with data beside some on the meta device")
        return outputs

    def refuse_gradient(*_: Any) -> NoReturn:
        raise UnsupportedError(f"scoria::{name} has no gradient{_hint(name)}")

    _LIBRARY.define(schema)
    _LIBRARY.impl(name, kernel, "CompositeExplicitAutograd")
    op = getattr(torch.ops.scoria, name).default
    if _REGISTERS_AUTOGRAD:
        torch.library.register_fake(op, fake, lib=_LIBRARY)
        torch.library.register_autograd(op, backward or refuse_gradient, setup_context=setup_context, lib=_LIBRARY)
        differentiable = op
    else:
        _LIBRARY.impl(name, fake, "Meta")
        differentiable = _wrap_in_autograd_function(op, setup_context, backward or refuse_gradient)
    if autocast and _REGISTERS_AUTOCAST:
        for device_type in "cpu", "cuda":
            torch.library.register_autocast(op, device_type, torch.float32, lib=_LIBRARY)

    def call(*arguments: Any) -> Any:
        if torch.onnx.is_in_onnx_export():
            if onnx is None:
                raise UnsupportedError(f"scoria::{name} has no equal among ONNX's ops: export the model without it")
            return onnx(*arguments)
        if any(_has_tangent(argument) for argument in arguments):  # PyTorch would drop it without a word
            raise UnsupportedError(f"scoria::{name} has no forward-mode derivative")
        if autocast:  # not left to the registered rule, which PyTorch 2.10's compiler passes over
            arguments = tuple(_widen_under_autocast(argument) for argument in arguments)
        return differentiable(*arguments)

    return call


def _any_meta(values: tuple[Any, ...]) -> bool:
    return any(isinstance(value, torch.Tensor) and value.device.type == "meta" for value in values)


def _has_tangent(argument: Any) -> bool:
    return isinstance(argument, torch.Tensor) and forward_ad.unpack_dual(argument).tangent is not None


def _hint(name: str) -> str:
    return ", so there is no second derivative" if name.endswith("_backward") else ""


def _widen_under_autocast(argument: Any) -> Any:
    if not isinstance(argument, torch.Tensor) or argument.dtype not in HALVES:
        return argument
    return argument.float() if _is_autocast_enabled(argument.device.type) else argument


def _is_autocast_enabled(device_type: str) -> bool:
    if _REGISTERS_AUTOGRAD:
        return bool(device_type != "meta" and torch.is_autocast_enabled(device_type))
    return bool(torch.is_autocast_cpu_enabled() if device_type == "cpu" else torch.is_autocast_enabled())


def _wrap_in_autograd_function(
    op: Callable[..., Any], setup_context: Callable[..., None] | None, backward: Callable[..., Any]
) -> Any:
    def forward(ctx: Any, *arguments: Any) -> Any:
        outputs = op(*arguments)
        if setup_context:
            setup_context(ctx, arguments, outputs)
        return outputs

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    function: Any = type("ScoriaFunction", (torch.autograd.Function,), methods)
    return function.apply
