import re
import sys

import pytest
import torch
from conftest import ROOT

import scoria
import scoria.torch as ops

sys.path += [str(ROOT / "tools/peers"), str(ROOT / "examples/pvcnn")]

import network

import plain_points as plain

B, C, N, M, U, R = 2, 2, 23, 7, 4, 3


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def linear_cases(real=torch.float32, whole=torch.int32):
    def below(limit, *shape):
        return torch.randint(limit, shape, dtype=whole)

    def reals(*shape):
        return torch.rand(shape).to(real)

    return {
        "gather": (reals(B, C, N), below(N, B, M)),
        "grouping": (reals(B, C, N), below(N, B, M, U)),
        "avg_voxelize": (reals(B, C, N), below(R, B, 3, N), R),
        "trilinear_devoxelize": (reals(B, C, R, R, R), reals(B, 3, N) * (R - 1), R),
        "three_interpolate": (reals(B, C, M), below(M, B, N, 3), reals(B, N, 3)),
        "furthest_point_sample": (reals(B, 3, N), M),
    }


def output_and_gradient(function, first, *rest):
    first = first.detach().requires_grad_()
    output = function(first, *rest)
    return output, *torch.autograd.grad(output.square().sum(), first)


def widened(arguments):
    return [x.double() if isinstance(x, torch.Tensor) and x.is_floating_point() else x for x in arguments]


@pytest.mark.parametrize(
    ("real", "whole", "tolerance"),
    [(torch.float32, torch.int32, 1e-5), (torch.float64, torch.int64, 1e-13), (torch.bfloat16, torch.int64, 2e-2)],
)
def test_outputs_and_gradients(real, whole, tolerance):
    for name, (first, *rest) in linear_cases(real, whole).items():
        strided = first.transpose(0, 2).contiguous().transpose(0, 2)
        got = output_and_gradient(getattr(ops, name), strided, *rest)
        want = output_and_gradient(getattr(plain, name), *widened([first, *rest]))
        assert [x.dtype for x in got] == [real, real]
        torch.testing.assert_close(widened(got), list(want), rtol=tolerance, atol=tolerance, msg=name)


@pytest.mark.parametrize("name", linear_cases())
def test_gradcheck(name):
    first, *rest = linear_cases(torch.float64)[name]
    inputs = first.requires_grad_(), *rest
    assert torch.autograd.gradcheck(getattr(ops, name), inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(getattr(ops, name), inputs, fast_mode=True)


@pytest.mark.usefixtures("each_driver")
def test_searches():
    centres, points = torch.rand(B, 3, M, requires_grad=True), torch.rand(B, 3, N)
    for radius in 0, 0.3, 1, float("inf"):
        got = ops.ball_query(centers_coords=centres, points_coords=points, radius=radius, num_neighbors=U)
        torch.testing.assert_close(got, plain.ball_query(centres.double(), points.double(), radius, U))
    target, source = points.transpose(1, 2), centres.transpose(1, 2)
    distances, indices = ops.three_nn(target, source)
    assert not distances.requires_grad
    torch.testing.assert_close((distances.double(), indices), plain.three_nn(target.double(), source.double()))


def test_float64_tells_points_apart_far_from_the_origin():
    points = torch.rand(B, 3, N, dtype=torch.float64)
    centres = plain.furthest_point_sample(points, M)
    assert torch.equal(ops.furthest_point_sample(points + 1e9, M), centres + 1e9)
    assert torch.equal(ops.ball_query(centres + 1e9, points + 1e9, 0.4, U), plain.ball_query(centres, points, 0.4, U))


def test_odd_clouds():
    points = torch.tensor([[[0, 2, torch.nan, 2, 1.0]]]).expand(1, 3, 5)
    assert ops.furthest_point_sample(points, 6)[0, 0].tolist() == [0, 2, 1, 0, 0, 0]
    assert ops.ball_query(points[:, :, 1:3], points, 0.5, 3).tolist() == [[[1, 3, 1], [0, 0, 0]]]
    none = points[:, :, :0]
    assert ops.ball_query(points, none, 1, 2).tolist() == [[[0, 0]] * 5]
    assert ops.avg_voxelize(none, none.int(), 2).count_nonzero() == 0
    assert ops.furthest_point_sample(points, 0).shape == (1, 3, 0)
    assert ops.trilinear_devoxelize(torch.ones(1, 4, 2, 2, 2), none, 2).shape == (1, 4, 0)


def test_autocast_computes_and_gives_float32():
    features, coords, _ = linear_cases()["trilinear_devoxelize"]
    with torch.autocast("cpu"):
        output = ops.trilinear_devoxelize(features.bfloat16(), coords, R, False)
    assert torch.equal(output, ops.trilinear_devoxelize(features.bfloat16().float(), coords, R))


def test_deterministic_algorithms_reach_the_library(monkeypatch):
    asked = []
    call_op = scoria.torch._tensors.call_op

    def note(device, op, arrays, **options):
        asked.append((op, options["reproducible"]))
        call_op(device, op, arrays, **options)

    monkeypatch.setattr(scoria.torch._tensors, "call_op", note)
    monkeypatch.setattr(torch, "are_deterministic_algorithms_enabled", lambda: True)
    output_and_gradient(ops.avg_voxelize, *linear_cases()["avg_voxelize"])
    assert asked == [("avg_voxelize", True), ("avg_voxelize_backward", True)]


COORDS, GRID = torch.zeros(1, 3, 2), torch.zeros(1, 1, 2, 2, 2)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (ops.gather, (COORDS, torch.tensor([[0, 2**32]])), "indices[0, 1] is 4294967296, want 0 to 1"),
        (ops.grouping, (COORDS, torch.tensor([[[0], [-1]]]).int()), "indices[0, 1, 0] is -1, want 0 to 1"),
        (ops.gather, (COORDS, torch.zeros(1, 1)), "indices is of type torch.float32"),
        (ops.gather, (COORDS, torch.zeros(2, 1).int()), "features has shape [1 3 2], want [2 any any]"),
        (ops.avg_voxelize, (COORDS, COORDS.int() + 2, 2), "coords[0, 0, 0] is 2, want 0 to 1"),
        (ops.avg_voxelize, (COORDS, COORDS.int(), 10**6), "resolution is 1000000, want 1 to"),
        (ops.avg_voxelize, (COORDS, COORDS.int(), 2.5), "resolution is 2.5, want an integer"),
        (ops.trilinear_devoxelize, (GRID, COORDS * torch.nan, 2), "coords[0, 0, 0] is NaN, want 0 to 1"),
        (ops.trilinear_devoxelize, (GRID, COORDS, 3), "but the resolution is 3"),
        (ops.furthest_point_sample, (COORDS[:, :, :0], 1), "1 samples of a cloud of 0 points"),
        (ops.furthest_point_sample, (COORDS, -1), "num_samples is -1"),
        (ops.furthest_point_sample, (COORDS.transpose(1, 2), 1), "coords has shape [1 2 3], want [any 3 any]"),
        (ops.ball_query, (COORDS, COORDS, float("nan"), 1), "radius is nan"),
        (ops.ball_query, (COORDS, COORDS, "1", 1), "radius is '1', want a number"),
        (ops.three_nn, (torch.zeros(1, 2, 3), torch.zeros(1, 0, 3)), "2 targets and 0 sources"),
    ],
)
def test_bad_input(function, arguments, message):
    with pytest.raises((scoria.ArgumentError, scoria.ArgumentTypeError), match=re.escape(message)):
        function(*arguments)


def test_logits_mask_draws_the_foreground_evenly():
    coords = torch.arange(10.0).expand(3, 3, 10)
    foreground = torch.stack([torch.arange(10) >= first for first in (2, 7, 10)])
    drawn, mean, mask = ops.logits_mask(coords, torch.stack([~foreground, foreground], 1).float(), 7)
    assert torch.equal(mask, foreground)
    assert mean[:, 0].tolist() == [5.5, 8, 0]
    many, few, none = (drawn[:, 0] + mean[:, :1]).long()
    assert len(many.unique()) == 7
    assert many.min() >= 2
    assert sorted(few.bincount()[7:].tolist()) == [2, 2, 3]
    assert none.tolist() == [0] * 7


def test_the_manual_has_every_name_that_pvcnn_takes_from_its_cuda_code():
    page = (ROOT / "docs/points.md").read_text("utf-8")
    imports, usage = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(imports.replace("from modules.functional.loss import", "#"), names)
    assert names.keys() >= {
        *("avg_voxelize", "ball_query", "furthest_point_sample", "gather", "grouping", "logits_mask"),
        *("nearest_neighbor_interpolate", "trilinear_devoxelize"),
    }
    exec(usage, names)
    assert names["features"].grad.count_nonzero() > 0


@pytest.mark.usefixtures("each_driver")
def test_the_example_network_equals_that_on_plain_ops():
    ours, theirs = network.Segmenter(), network.Segmenter(plain).double()
    theirs.load_state_dict(ours.state_dict())
    coords, parts = network.scenes(2, 300)
    results = []
    for model, given in (ours, coords), (theirs, coords.double()):
        scores = model(given)
        loss = torch.nn.functional.cross_entropy(scores, parts)
        results.append([scores, *torch.autograd.grad(loss, list(model.parameters()))])
    for got, want in zip(*results):
        assert (got - want).norm() < 1e-4 * want.norm()


def test_the_example_network_learns():
    losses = list(network.train(network.Segmenter(), steps=30, points=200))
    assert sum(losses[-5:]) < 0.5 * sum(losses[:5])
