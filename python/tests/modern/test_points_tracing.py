import io

import pytest
import torch
from tracers import TRACERS, Model, check_export, check_onnx

import scoria
import scoria.torch as ops


def inputs(batch, points):
    return torch.rand(batch, 3, points), torch.rand(batch, 4, points, requires_grad=True)


@pytest.fixture
def clouds():
    torch.manual_seed(0)
    return inputs(2, 23), inputs(5, 31)


def around(centres, coords, features):
    """Use every op but the sampling."""
    grid = ops.avg_voxelize(features, (coords * 2).round().int(), 3)
    features = ops.trilinear_devoxelize(grid, coords * 2, 3)
    neighbours = ops.ball_query(centres, coords, 0.4, 6)
    pooled = ops.grouping(features, neighbours).mean(3) + ops.gather(features, neighbours[:, :, 1])
    distances, nearest = ops.three_nn(coords.transpose(1, 2), centres.transpose(1, 2))
    return ops.three_interpolate(pooled, nearest, distances)


def every_op(coords, features):
    return around(ops.furthest_point_sample(coords, 7), coords, features)


@pytest.mark.parametrize("check", TRACERS)
def test_tracers(clouds, check):
    check(every_op, *clouds)


def test_a_count_may_follow_a_traced_size(clouds):
    def sample(coords, features):
        return ops.furthest_point_sample(coords * features[:, :3], coords.shape[2] // 2)

    check_export(sample, *clouds)
    with pytest.warns(torch.jit.TracerWarning, match="Python integer"):
        torch.jit.trace(sample, clouds[0])


@pytest.mark.parametrize("dynamo", [False, True])
def test_onnx(clouds, dynamo):
    check_onnx(lambda coords, features: around(coords[:, :, :7] + 0.1, coords, features), *clouds, dynamo)


def test_onnx_refuses_the_sampling(clouds):
    with pytest.raises(scoria.UnsupportedError, match="furthest_point_indices has no equal"):
        check_onnx(every_op, *clouds, dynamo=False)


def test_onnx_refuses_an_opset_that_cannot_add_into_a_voxel(clouds):
    model = Model(lambda coords, features: ops.avg_voxelize(features, coords.int(), 2))
    with pytest.raises(torch.onnx.OnnxExporterError, match="version 16"):
        torch.onnx.export(model, clouds[0], io.BytesIO(), opset_version=13, dynamo=False)


def test_opcheck(clouds):
    coords, features = clouds[0]
    triples, indices = coords.transpose(1, 2), torch.randint(23, (2, 23, 3))
    grid, groups = torch.rand(2, 4, 3, 3, 3, requires_grad=True), torch.rand(2, 4, 23, 3, requires_grad=True)
    for name, arguments in {
        "furthest_point_indices": (coords, 7),
        "ball_query": (coords, coords, 0.4, 6),
        "three_nn": (triples, triples),
        "gather": (features, indices[:, :, 0]),
        "gather_backward": (features, indices[:, :, 0], 29),
        "grouping": (features, indices),
        "grouping_backward": (groups, indices, 29),
        "three_interpolate": (features, indices, triples),
        "three_interpolate_backward": (features, indices, triples, 29),
        "avg_voxelize": (features, coords.round().int(), 3),
        "avg_voxelize_backward": (grid, coords.round().int()),
        "trilinear_devoxelize": (grid, coords),
        "trilinear_devoxelize_backward": (features, coords, 3),
    }.items():
        torch.library.opcheck(getattr(torch.ops.scoria, name), arguments)
