"""patch() on modules shaped as other versions of transformers are. `modern/` has the real libraries' layers."""

import sys
import types

import torch

from scoria.torch import ms_deform_attn, patch


def test_a_version_whose_layer_is_none_has_its_function_routed(monkeypatch):
    def multi_scale_deformable_attention(value, value_spatial_shapes, sampling_locations, attention_weights):
        return "their own"

    module = types.ModuleType("transformers.models.detector.modeling_detector")
    module.MultiScaleDeformableAttention = None
    module.multi_scale_deformable_attention = multi_scale_deformable_attention
    monkeypatch.setitem(sys.modules, "transformers", types.ModuleType("transformers"))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    torch.manual_seed(0)
    inputs = torch.rand(1, 6, 2, 4), [(2, 3)], torch.rand(1, 5, 2, 1, 3, 2), torch.rand(1, 5, 2, 1, 3)

    with patch():
        assert torch.equal(multi_scale_deformable_attention(*inputs), ms_deform_attn(*inputs))
    assert multi_scale_deformable_attention(*inputs) == "their own"
