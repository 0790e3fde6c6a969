import pytest
import torch
from tracers import TRACERS

import scoria
from scoria.torch import backproject, project
from scoria.torch._projection import _values

FAN = scoria.Geometry([0, 0.7, 2.1], 9, source_distance=30, axis=4.2)
CONE = scoria.Geometry([0.2, 1.9], 7, source_distance=20, rows=3, slices=4)


def learned_step(slices, rays):
    return backproject(project(slices, FAN).tanh(), FAN), project(backproject(rays, CONE).tanh(), CONE)


def inputs(slices, volumes):
    return torch.rand(slices, 9, 9, requires_grad=True), torch.rand(volumes, 3, 2, 7, requires_grad=True)


@pytest.mark.parametrize("check", TRACERS)
def test_tracers_record_the_projector(check):
    check(learned_step, inputs(5, 6), inputs(8, 2))


def test_opcheck():
    slices, rays = inputs(2, 2)
    torch.library.opcheck(torch.ops.scoria.project, (slices, *_values(FAN)))
    torch.library.opcheck(torch.ops.scoria.backproject, (rays, *_values(CONE)))
