import json
from unittest import mock

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

import scoria
from scoria.torch import MultiScaleDeformableAttnFunction, ms_deform_attn, nearest_neighbor_interpolate

SHAPES, STARTS = torch.tensor([[6, 5], [3, 2]]), torch.tensor([0, 30])


def assert_near(got, want, tolerance, what=""):
    want = torch.as_tensor(want)
    assert got.shape == want.shape, what
    assert (got.double() - want).abs().max() <= tolerance * want.abs().max(), what


def plain_interpolate(points, centres, features):
    distances, nearest = (points[:, :, :, None] - centres[:, :, None]).square().sum(1).topk(3, largest=False)
    closeness = distances.clamp(min=1e-10).reciprocal()
    gathered = torch.stack([rows[:, indices] for rows, indices in zip(features, nearest)])
    return (gathered * (closeness / closeness.sum(2, keepdim=True))[:, None]).sum(3)


def plain_attend(value, shapes, starts, locations, weights, im2col_step):
    heads = []
    for head in range(value.shape[2]):
        total = 0
        for level, ((rows, columns), start) in enumerate(zip(shapes.tolist(), starts.tolist())):
            image = value[:, start : start + rows * columns, head].transpose(1, 2).unflatten(2, (rows, columns))
            samples = torch.nn.functional.grid_sample(image, 2 * locations[:, :, head, level] - 1, align_corners=False)
            total = total + (samples * weights[:, None, :, head, level]).sum(3)
        heads.append(total)
    return torch.cat(heads, 1).transpose(1, 2)


def test_interpolation_golden_cases(golden, each_driver):
    for case in golden("interpolate", 16):
        points, centres, features = (torch.from_numpy(case[name]) for name in ("points", "centers", "features"))
        output = nearest_neighbor_interpolate(points, centres, features.requires_grad_())
        output.backward(torch.from_numpy(case["grad_output"]))
        for name, got in ("output", output), ("grad_features", features.grad):
            assert_near(got, case[f"expected_{name}"], case.params["tolerance"], case.folder / name)


def test_attention_golden_cases(golden, each_driver):
    names = "value", "spatial_shapes", "level_start_index", "sampling_locations", "attention_weights"
    for case in golden("msda", 18):
        inputs = {name: torch.from_numpy(case[name]) for name in names}
        learnt = {name: tensor.requires_grad_() for name, tensor in inputs.items() if tensor.is_floating_point()}
        output = MultiScaleDeformableAttnFunction.apply(*inputs.values(), 64)
        output.backward(torch.from_numpy(case["grad_output"]))
        for name, got in {"output": output, **{f"grad_{name}": tensor.grad for name, tensor in learnt.items()}}.items():
            assert_near(got, case[f"expected_{name}"], case.params["tolerance"], case.folder / name)


def train(interpolate, attend):
    """Fit features on centres, through a grid of cells and attention over it, to a random target."""
    torch.manual_seed(0)
    cells, centres, inputs = torch.rand(2, 3, 36), torch.rand(2, 3, 20), torch.rand(2, 5, 20)
    queries, target = torch.rand(2, 7, 8), torch.rand(2, 7, 8)
    encode, aim, weigh = torch.nn.Conv1d(5, 8, 1), torch.nn.Linear(8, 24), torch.nn.Linear(8, 12)
    optimiser = torch.optim.SGD(torch.nn.ModuleList([encode, aim, weigh]).parameters(), lr=0.5)
    losses = []
    for _ in range(50):
        value = interpolate(cells, centres, encode(inputs)).transpose(1, 2).unflatten(2, (2, 4))
        locations, weights = aim(queries).sigmoid().view(2, 7, 2, 2, 3, 2), weigh(queries).view(2, 7, 2, 6).softmax(3)
        output = attend(value, SHAPES, STARTS, locations, weights.view(2, 7, 2, 2, 3), 64)
        loss = torch.nn.functional.mse_loss(output, target)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def test_a_model_trains_as_in_plain_pytorch(each_driver):
    losses = train(nearest_neighbor_interpolate, MultiScaleDeformableAttnFunction.apply)
    assert losses == pytest.approx(train(plain_interpolate, plain_attend), rel=1e-4)
    assert losses[-1] < losses[0] / 3


def attention_inputs(dtype=torch.float32):
    torch.manual_seed(0)
    shapes = (1, 36, 2, 3), (1, 2, 2, 2, 3, 2), (1, 2, 2, 2, 3)
    return [torch.rand(shape, dtype=dtype, requires_grad=True) for shape in shapes]


def attend(value, locations, weights, shapes=SHAPES):
    return ms_deform_attn(value, shapes, locations, weights)


@pytest.mark.parametrize(
    "shapes", [SHAPES.int(), SHAPES.tolist(), SHAPES.numpy(), list(SHAPES), (torch.Size([6, 5]), (np.int32(3), 2))]
)
def test_shapes_as_a_tensor_or_a_list(shapes):
    value, *samples = attention_inputs()
    assert_near(attend(value, *samples, shapes), plain_attend(value, SHAPES, STARTS, *samples, 1), 1e-6)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(6, 5), (2, 2)], "34 pixels, but value has 36"),
        ([(6, 6)], "locations has shape"),
        ([(6, 5), (-3, -2)], "-3 rows"),
        ([(6, 5), (3.0, 2)], "3.0, want an integer"),
        ([(6, 5, 1), (3, 2, 1)], "want .rows, columns."),
        ([6, 6], "list of .rows, columns."),
        (SHAPES.float(), "torch.float32, want torch.int64"),
    ],
)
def test_bad_shapes(shapes, message):
    with pytest.raises(scoria.ArgumentError, match=message):
        attend(*attention_inputs(), shapes)


def test_float64(each_driver):
    value, *samples = attention_inputs(torch.float64)
    points, centres = torch.rand(2, 1, 3, 9, dtype=torch.float64) + 1e6  # where float32 would merge them
    features = torch.rand(1, 2, 9, dtype=torch.float64, requires_grad=True)
    cases = [
        (attend, (value, *samples), plain_attend(value, SHAPES, STARTS, *samples, 1)),
        (nearest_neighbor_interpolate, (points, centres, features), plain_interpolate(points, centres, features)),
    ]
    for function, inputs, want in cases:
        if scoria.get_device().info.has_float64:
            assert_near(function(*inputs), want, 1e-14)
            assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
        else:
            with pytest.raises(scoria.UnsupportedError, match="loat64"):
                function(*inputs)


def test_derivatives_that_do_not_exist_are_errors():
    value, *samples = attention_inputs()
    (gradient,) = torch.autograd.grad(attend(value, *samples).square().sum(), value, create_graph=True)
    with pytest.raises(scoria.UnsupportedError, match="no second derivative"):
        gradient.sum().backward()
    with forward_ad.dual_level(), pytest.raises(scoria.UnsupportedError, match="forward-mode"):
        attend(forward_ad.make_dual(value.detach(), value.detach()), *(x.detach() for x in samples))


def test_even_the_oldest_make_fx_records_the_op():
    value, *samples = (tensor.detach() for tensor in attention_inputs())
    graph = make_fx(lambda *inputs: attend(*inputs))(value, *samples)
    assert torch.equal(graph(2 * value, *samples), attend(2 * value, *samples))


def test_autocast_computes_in_float32():
    points, centres, features = (
        torch.rand(1, 3, 9),
        torch.rand(1, 3, 5),
        torch.rand(1, 4, 5).bfloat16().requires_grad_(),
    )
    with torch.autocast("cpu"):
        output = nearest_neighbor_interpolate(points, centres, features)
    output.sum().backward()
    assert (output.dtype, features.grad.dtype) == (torch.float32, torch.bfloat16)
    assert_near(output, plain_interpolate(points, centres, features.float()), 1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_value_of_16_bits(dtype):
    value, samples = torch.rand(1, 36, 2, 4).to(dtype), (torch.rand(1, 7, 2, 2, 3, 2), torch.rand(1, 7, 2, 2, 3))
    output = MultiScaleDeformableAttnFunction.apply(value, SHAPES.int(), STARTS.int(), *samples, 1)
    assert output.dtype == dtype
    assert_near(output, plain_attend(value.float(), SHAPES, STARTS, *samples, 1), torch.finfo(dtype).eps)


def test_deterministic_algorithms_give_equal_gradients():
    value, samples = (
        torch.rand(1, 36, 2, 4, requires_grad=True),
        (torch.rand(1, 3000, 2, 2, 3, 2), torch.rand(1, 3000, 2, 2, 3)),
    )
    torch.use_deterministic_algorithms(True)
    try:
        outputs = (MultiScaleDeformableAttnFunction.apply(value, SHAPES, STARTS, *samples, 1) for _ in range(4))
        first, *others = (torch.autograd.grad(output.sum(), value)[0] for output in outputs)
    finally:
        torch.use_deterministic_algorithms(False)
    assert all(torch.equal(first, other) for other in others)


@pytest.mark.parametrize("deterministic", [False, True])
def test_deterministic_algorithms_ask_for_reproducible_sums(deterministic: bool) -> None:
    """On a software driver the sums repeat either way, so only the request shows."""
    features = torch.rand(1, 8, 5, requires_grad=True)
    value = nearest_neighbor_interpolate(torch.rand(1, 3, 36), torch.rand(1, 3, 5), features).view(1, 36, 2, 4)
    samples = torch.rand(1, 7, 2, 2, 3, 2), torch.rand(1, 7, 2, 2, 3)
    output = MultiScaleDeformableAttnFunction.apply(value, SHAPES, STARTS, *samples, 1)
    torch.use_deterministic_algorithms(deterministic)
    try:
        with mock.patch("scoria._library.call", wraps=scoria._library.call) as call:
            output.sum().backward()
    finally:
        torch.use_deterministic_algorithms(False)
    assert [json.loads(made.args[-1]) for made in call.call_args_list] == [{"reproducible": deterministic}] * 2


def test_programs_are_kept_by_shape_within_a_bound(device):
    def call(points):
        nearest_neighbor_interpolate(torch.rand(1, 3, points), torch.rand(1, 3, 5), torch.rand(1, 2, 5))
        return device.memory_usage().cached_plans

    device.clear_cache()
    assert [call(points) for points in (7, 7, 8, 7)] == [1, 1, 2, 2]
    assert max(call(points) for points in range(1, 80)) == 64


def test_large_maps_that_change_at_every_step_take_no_more_memory(device):
    def step(columns):
        value = torch.rand(1, 64 * columns, 8, 32, requires_grad=True)
        samples = torch.rand(1, 5, 8, 1, 1, 2), torch.rand(1, 5, 8, 1, 1)
        ms_deform_attn(value, [(64, columns)], *samples).sum().backward()
        return device.memory_usage().used_bytes

    device.clear_cache()
    before = device.memory_usage().used_bytes
    assert max(step(columns) for columns in range(100, 112)) - before < 80 << 20  # all their plans would take 240 MiB


def test_errors():
    points, features = torch.rand(2, 3, 9), torch.rand(2, 4, 9)
    with pytest.raises(ValueError, match="shape"):
        nearest_neighbor_interpolate(points, points[:, :, 1:], features)
    with pytest.raises(TypeError, match="int64"):
        nearest_neighbor_interpolate(points, points, features.long())
    with pytest.raises(scoria.ArgumentError, match="35"):
        MultiScaleDeformableAttnFunction.apply(
            torch.rand(1, 35, 2, 4), SHAPES, STARTS, torch.rand(1, 7, 2, 2, 3, 2), torch.rand(1, 7, 2, 2, 3), 1
        )
