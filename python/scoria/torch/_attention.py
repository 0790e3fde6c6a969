"""Multi-scale deformable attention, with mmcv's interface and with one of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._arguments import integer
from .._device import get_device
from .._errors import ArgumentError, ArgumentTypeError
from . import _onnx
from ._ops import define
from ._tensors import FLOATS_AND_DOUBLE, INTEGERS, check, precision, run

_SIZES = (int, getattr(torch, "SymInt", int))  # PyTorch 1.13 has no symbolic sizes

_INPUTS = (
    "Tensor value, Tensor spatial_shapes, Tensor? level_start_index, Tensor sampling_locations, "
    "Tensor attention_weights"
)


def _check(value: Tensor, shapes: Tensor, starts: Tensor | None, locations: Tensor, weights: Tensor) -> None:
    check("value", value, "BSHD", FLOATS_AND_DOUBLE)
    check("spatial_shapes", shapes, "L2", INTEGERS)
    if starts is not None:
        check("level_start_index", starts, "L", INTEGERS)
    check("sampling_locations", locations, "BQHLP2", FLOATS_AND_DOUBLE)
    check("attention_weights", weights, "BQHLP", FLOATS_AND_DOUBLE)


def _run(op: str, outputs: dict[str, Tensor], inputs: Sequence[Any], grad_output: Tensor | None = None) -> None:
    value, shapes, starts, locations, weights = inputs
    if starts is None:
        _check_levels_fill_value(shapes, value.shape[1])
    floats = precision(value, locations, weights)
    named = {
        "grad_output": grad_output,
        "value": value,
        "level_shapes": shapes.long(),
        "level_starts": None if starts is None else starts.long(),
        "locations": locations,
        "weights": weights,
    }
    options = {} if grad_output is None else {"reproducible": torch.are_deterministic_algorithms_enabled()}
    # 16 bits halve a GPU's traffic. A processor is much faster on float32, even with the conversion.
    reads_halves = floats == torch.float32 and get_device().info.kind != "cpu"
    run(op, outputs, named, floats=floats, as_stored=["value"] if reads_halves else [], **options)


def _check_levels_fill_value(shapes: Tensor, pixels: int) -> None:
    levels = shapes.tolist()
    if shapes.shape[1] != 2:
        raise ArgumentError(f"spatial_shapes has shape {list(shapes.shape)}, want [L, 2]")
    total = sum(rows * columns for rows, columns in levels)
    if total != pixels:
        raise ArgumentError(f"spatial_shapes {levels} make {total} pixels, but value has {pixels}")


def _output(value: Tensor, shapes: Tensor, starts: Tensor | None, locations: Tensor, weights: Tensor) -> Tensor:
    _check(value, shapes, starts, locations, weights)
    batch, _, heads, channels = value.shape
    return value.new_empty((batch, locations.shape[1], heads * channels))


def _fill_output(output: Tensor, *inputs: Any) -> None:
    _run("attend", {"output": output}, inputs)


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor | None, ...]:
    grad_value, grad_locations, grad_weights = _attend_backward(grad_output, *ctx.saved_tensors)
    return grad_value, None, None, grad_locations, grad_weights


def _gradients(grad_output: Tensor, *inputs: Any) -> tuple[Tensor, ...]:
    value, _, _, locations, weights = inputs
    return tuple(tensor.new_empty(tensor.shape) for tensor in (value, locations, weights))


def _fill_gradients(gradients: tuple[Tensor, ...], grad_output: Tensor, *inputs: Any) -> None:
    _run("attend_backward", dict(zip(("grad_value", "grad_locations", "grad_weights"), gradients)), inputs, grad_output)


# Autocast has nothing to do: any mix of types is taken, and nothing is computed in 16 bits.
_attend = define(
    f"ms_deform_attn({_INPUTS}) -> Tensor",
    results=_output,
    fill=_fill_output,
    setup_context=_save,
    backward=_backward,
    autocast=False,
    onnx=_onnx.attend,
)
_attend_backward = define(
    f"ms_deform_attn_backward(Tensor grad_output, {_INPUTS}) -> (Tensor, Tensor, Tensor)",
    results=_gradients,
    fill=_fill_gradients,
    autocast=False,
)


def _side_as_tensor(name: str, side: Any) -> Tensor:
    if isinstance(side, Tensor):  # which is what torch.jit.trace makes of a size
        check(name, side, (), INTEGERS)
        return side.to("cpu", torch.int64)
    number = side if isinstance(side, _SIZES) else integer(name, side)
    return torch.full((), number, dtype=torch.int64, device="cpu")


def _shapes_as_tensor(shapes: Any) -> Tensor:
    """Build the table a side at a time, since `torch.tensor` would fix a traced size at its present value."""
    if isinstance(shapes, Tensor):
        return shapes
    if not hasattr(shapes, "__len__") or not all(hasattr(level, "__len__") for level in shapes):
        raise ArgumentTypeError(f"spatial_shapes is {shapes!r}, want a tensor or a list of (rows, columns)")
    if len(shapes) == 0 or any(len(level) != 2 for level in shapes):
        raise ArgumentError(f"spatial_shapes is {shapes!r}, want (rows, columns) for each of one or more levels")
    sides = [_side_as_tensor(f"a side in spatial_shapes[{i}]", side) for i, pair in enumerate(shapes) for side in pair]
    return torch.stack(sides).view(-1, 2)


def ms_deform_attn(
    value: Tensor,
    spatial_shapes: Tensor | Sequence[Sequence[int]],
    sampling_locations: Tensor,
    attention_weights: Tensor,
) -> Tensor:
    """Sample the value's maps bilinearly, and sum by the weights: the deformable attention of Deformable DETR.

    It computes in float64 if any input is of that type, and otherwise in float32. The value's gradient is the same on
    every run under `torch.use_deterministic_algorithms(True)`, and all other results always are.

    Args:
        value: [B, S, H, D]. Its S pixels are those of one map after another.
        spatial_shapes: The rows and columns of each of the L maps, as a tensor [L, 2] or a list of pairs.
        sampling_locations: [B, Q, H, L, P, 2] as (x, y), where 0 and 1 are a map's outer edges.
        attention_weights: [B, Q, H, L, P].

    Returns:
        [B, Q, H * D], in the value's type.
    """
    inputs = value, _shapes_as_tensor(spatial_shapes), None, sampling_locations, attention_weights
    _check(*inputs)
    return _attend(*inputs)


class MultiScaleDeformableAttnFunction(torch.autograd.Function):
    """`ms_deform_attn` as mmcv spells it. Call it as `MultiScaleDeformableAttnFunction.apply(...)`."""

    @classmethod
    def apply(cls, *arguments: Any, **keywords: Any) -> Any:
        """Call the registered op, which has its own gradient. A traced autograd.Function could not be saved."""
        if cls is MultiScaleDeformableAttnFunction:
            return cls.forward(None, *arguments, **keywords)
        return super().apply(*arguments, **keywords)

    @staticmethod
    def forward(
        ctx: Any,
        value: Tensor,
        spatial_shapes: Tensor,
        level_start_index: Tensor,
        sampling_locations: Tensor,
        attention_weights: Tensor,
        im2col_step: object = None,
    ) -> Tensor:
        """Take the arguments of `ms_deform_attn`, and two more.

        `level_start_index` [L] is the first pixel of each map. `im2col_step` is ignored, so any batch size works.
        """
        inputs = value, spatial_shapes, level_start_index, sampling_locations, attention_weights
        _check(*inputs)
        if ctx is not None:
            ctx.save_for_backward(*inputs)
        return _attend(*inputs)

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor | None, ...]:
        return *_backward(ctx, grad_output), None
