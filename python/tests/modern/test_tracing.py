import io

import pytest
import torch
from tracers import (
    TRACERS,
    Model,
    check_compile,
    check_export,
    check_jit_trace,
    check_make_fx,
    check_onnx,
    check_strict_export,
)

import scoria
from scoria.torch import GPUGraphCache, MultiScaleDeformableAttnFunction, ms_deform_attn, nearest_neighbor_interpolate


def learnt(*shape):
    return torch.rand(shape, requires_grad=True)


def cloud(batch, points, centres):
    return torch.rand(batch, 3, points), torch.rand(batch, 3, centres), learnt(batch, 4, centres)


def samples(batch, queries):
    """Some lie off the maps."""
    return (torch.rand(batch, queries, 2, 2, 3, 2) * 1.4 - 0.2).requires_grad_(), learnt(batch, queries, 2, 2, 3)


def levels(batch, queries, *shapes):
    return learnt(batch, sum(m * n for m, n in shapes), 2, 4), torch.tensor(shapes), *samples(batch, queries)


def spaced_levels(batch, queries, *shapes):
    value, shapes, *rest = levels(batch, queries, *shapes)
    return learnt(batch, value.shape[1] + 3, 2, 4), shapes, torch.tensor([shapes[1].prod() + 2, 1]), *rest


def maps(batch, queries, *shapes):
    return *(learnt(batch, *shape, 2, 4) for shape in shapes), *samples(batch, queries)


def attend_as_in_mmcv(value, shapes, starts, locations, weights):
    return MultiScaleDeformableAttnFunction.apply(value, shapes, starts, locations, weights, 64)


def attend_to_maps(fine, coarse, locations, weights):
    """The list of shapes holds traced sizes, as a detector's does."""
    value = torch.cat([fine.flatten(1, 2), coarse.flatten(1, 2)], 1)
    return ms_deform_attn(value, [fine.shape[1:3], coarse.shape[1:3]], locations, weights)


SIZES = (2, 7, (6, 5), (3, 2)), (3, 11, (9, 8), (4, 5))
CASES = {
    "interpolate": (nearest_neighbor_interpolate, cloud, ((2, 9, 5), (5, 13, 7))),
    "shapes in a tensor": (ms_deform_attn, levels, SIZES),
    "shapes in a list": (attend_to_maps, maps, SIZES),
    "Function.apply": (attend_as_in_mmcv, spaced_levels, SIZES),
}


@pytest.fixture(params=CASES)
def case(request):
    function, make, sizes = CASES[request.param]
    torch.manual_seed(0)
    return function, make(*sizes[0]), make(*sizes[1])


@pytest.mark.parametrize("check", TRACERS)
def test_tracers(case, check):
    function, *input_sets = case
    if (function, check) == (attend_as_in_mmcv, check_strict_export):  # which drops any autograd.Function's gradient
        input_sets = ([tensor.detach() for tensor in inputs] for inputs in input_sets)
    check(function, *input_sets)


def test_inductor():
    def model(points, centres, features, shapes, locations, weights):
        value = nearest_neighbor_interpolate(points, centres, features).transpose(1, 2).unflatten(2, (2, 2))
        return ms_deform_attn(value, shapes, locations, weights)

    inputs = *cloud(2, 36, 5), *levels(*SIZES[0])[1:]
    others = *cloud(3, 92, 7), *levels(*SIZES[1])[1:]
    check_compile(model, inputs, others, backend="inductor")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_opcheck(dtype):
    ops = torch.ops.scoria
    points, centres, features = cloud(2, 9, 5)
    inputs = points, centres, features.detach().to(dtype).requires_grad_()
    torch.library.opcheck(ops.nearest_neighbor_interpolate, inputs)
    output, indices, weights = ops.nearest_neighbor_interpolate(*inputs)
    torch.library.opcheck(ops.nearest_neighbor_interpolate_backward, (output.detach(), indices, weights, 5))

    value, shapes, *rest = levels(*SIZES[0])
    inputs = value.detach().to(dtype).mT.contiguous().mT.requires_grad_(), shapes, None, *rest
    torch.library.opcheck(ops.ms_deform_attn, inputs)
    tensors = ops.ms_deform_attn(*inputs), *inputs
    torch.library.opcheck(ops.ms_deform_attn_backward, [x if x is None else x.detach() for x in tensors])


def test_autocast_reaches_a_compiled_op():
    points, centres, features = cloud(2, 9, 5)
    torch.compiler.reset()
    compiled = torch.compile(nearest_neighbor_interpolate, fullgraph=True, backend="aot_eager")
    with torch.autocast("cpu"):
        output = compiled(points, centres, features.bfloat16())
    assert torch.equal(output, nearest_neighbor_interpolate(points, centres, features.bfloat16().float()))


@pytest.mark.parametrize("dynamo", [False, True])
def test_onnx(case, dynamo):
    check_onnx(*case, dynamo)


def test_onnx_keeps_the_rules_for_odd_input():
    inputs, (value, shapes, locations, weights) = levels(*SIZES[0]), levels(*SIZES[1])
    with torch.no_grad():
        locations[0, :3, 0, 0, 0, 0] = torch.tensor([torch.nan, torch.inf, -5])
        weights[0, :3, 0, 0, 0] = torch.nan
    check_onnx(ms_deform_attn, inputs, (value, shapes, locations, weights), dynamo=False)

    for count in 1, 2, 6:
        points, centres, features = cloud(3, 7, count)
        points[0, 0, 0], centres[1, 1, 0], centres[2] = torch.nan, torch.inf, 0.5
        check_onnx(nearest_neighbor_interpolate, cloud(2, 9, 5), (points, centres, features), dynamo=False)


def test_onnx_refuses_a_graph_that_was_recorded_before():
    inputs = cloud(2, 9, 5)
    model = Model(nearest_neighbor_interpolate)
    with pytest.raises(torch.onnx.OnnxExporterError, match=r"scoria\.nearest_neighbor_interpolate"):
        torch.onnx.export(torch.export.export(model, inputs))
    with pytest.raises(torch.onnx.OnnxExporterError, match="scoria::nearest_neighbor_interpolate"):
        torch.onnx.export(torch.jit.trace(model, inputs), inputs, io.BytesIO(), dynamo=False)


def test_meta_tensors_give_shapes():
    inputs = levels(*SIZES[0])
    output = ms_deform_attn(*(tensor.to("meta") for tensor in inputs))
    assert (output.shape, output.is_meta) == ((2, 7, 8), True)
    with pytest.raises(scoria.ArgumentTypeError, match="meta"):
        ms_deform_attn(*inputs[:3], inputs[3].to("meta"))


def neighbours_of(cache):
    def lookup(keys):
        missing, replace = cache.query(keys * 2)
        return replace(torch.arange(len(missing) + 1), [missing + 1])[1][0] * 3

    return lookup


def test_a_compiled_function_calls_a_graph_cache_as_it_is():
    cache = GPUGraphCache(10, 1, torch.int64, [torch.int64], True)
    torch.compiler.reset()
    compiled = torch.compile(neighbours_of(cache), backend="eager")
    assert [compiled(torch.tensor(keys)).tolist() for keys in ([0, 1], [1, 2])] == [[3, 9], [9, 15]]
    assert (cache.total_queries, cache.total_miss) == (4, 3)


@pytest.mark.parametrize("check", [check_export, check_make_fx, check_jit_trace])
def test_other_tracers_cannot_record_a_graph_cache(check):
    cache, keys = GPUGraphCache(10, 1, torch.int64, [torch.int64], True), (torch.tensor([0, 1]),)
    with pytest.raises(scoria.UnsupportedError, match="graph cache has state"):
        check(neighbours_of(cache), keys, keys)
    assert cache.total_queries == 0
