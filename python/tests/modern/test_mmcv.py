import pytest
import torch
from layers import assert_patch_routes, library_calls, shaken

import scoria.torch

SHAPES, STARTS = torch.tensor([[6, 5], [3, 2]]), torch.tensor([0, 30])


@pytest.fixture
def mmcv():
    from mmcv.ops import multi_scale_deform_attn

    return multi_scale_deform_attn


def samples():
    return torch.rand(3, 7, 2, 2, 3, 2, dtype=torch.float64), torch.rand(3, 7, 2, 2, 3, dtype=torch.float64)


@pytest.mark.parametrize("coordinates", [2, 4])
def test_the_layer(mmcv, coordinates):
    layer = shaken(mmcv.MultiScaleDeformableAttention(embed_dims=16, num_heads=2, num_levels=2, num_points=3))
    query, value, points = torch.rand(7, 3, 16), torch.rand(36, 3, 16), torch.rand(3, 7, 2, coordinates)
    rest = {"spatial_shapes": SHAPES, "level_start_index": STARTS, "key_padding_mask": torch.rand(3, 36) < 0.2}
    assert_patch_routes(layer, lambda: layer(query, value=value, reference_points=points, **rest), layers=1)


def test_names_that_were_imported_before(mmcv):
    plain, compiled = mmcv.multi_scale_deformable_attn_pytorch, mmcv.MultiScaleDeformableAttnFunction
    value, rest = torch.rand(3, 36, 2, 4, dtype=torch.float64), samples()
    with library_calls() as calls, scoria.torch.patch():
        results = plain(value, SHAPES, *rest), compiled.apply(value, SHAPES, STARTS, *rest, 2)
    assert calls == ["attend"] * 2
    torch.testing.assert_close(results, (plain(value, SHAPES, *rest),) * 2, rtol=0, atol=1e-14)
    with pytest.raises(RuntimeError, match="cpu not found"):
        compiled.apply(value, SHAPES, STARTS, *rest, 3)


def test_patches_nest(mmcv):
    def is_routed():
        with library_calls() as calls:
            mmcv.multi_scale_deformable_attn_pytorch(torch.rand(3, 36, 2, 4).double(), SHAPES, *samples())
        return bool(calls)

    lasting = scoria.torch.patch()
    with pytest.raises(KeyError), scoria.torch.patch():
        raise KeyError
    assert is_routed()
    lasting.undo()
    lasting.undo()
    assert not is_routed()
