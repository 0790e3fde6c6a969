import importlib
import sys
import types
from pathlib import Path

import pytest
import torch
from layers import assert_patch_routes, library_calls, shaken

import scoria.torch

SHAPES = [(6, 5), (3, 2)]


def modeling(family):
    return importlib.import_module(f"transformers.models.{family}.modeling_{family}")


def detector():
    from transformers import DeformableDetrConfig, DeformableDetrModel, ResNetConfig

    backbone = ResNetConfig(embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1], out_indices=[1, 2])
    sizes = {"d_model": 32, "num_queries": 7, "num_feature_levels": 2}
    for half in "encoder", "decoder":
        sizes |= {f"{half}_layers": 1, f"{half}_ffn_dim": 8, f"{half}_attention_heads": 2}
    return shaken(DeformableDetrModel(DeformableDetrConfig(backbone_config=backbone, **sizes)))


def test_a_whole_detector():
    model, image = detector(), torch.rand(2, 3, 40, 56)
    assert_patch_routes(model, lambda: model(image).last_hidden_state, layers=2)


def test_a_patched_detector_compiles_as_one_graph():
    model, image = detector(), torch.rand(2, 3, 40, 56)
    want = model(image).last_hidden_state
    torch.compiler.reset()
    with library_calls() as calls, scoria.torch.patch():
        got = torch.compile(model, fullgraph=True, backend="eager")(image).last_hidden_state
    assert calls == ["attend"] * 2
    torch.testing.assert_close(got, want, rtol=1e-4, atol=1e-4)


def test_mask2formers_layer():
    layer = shaken(modeling("mask2former").Mask2FormerPixelDecoderEncoderMultiscaleDeformableAttention(16, 2, 2, 3))
    states, points = torch.rand(2, 36, 16), torch.rand(2, 36, 2, 2)
    rest = {"encoder_hidden_states": states, "reference_points": points, "spatial_shapes_list": SHAPES}
    assert_patch_routes(layer, lambda: layer(states, **rest)[0], layers=1)


@pytest.mark.parametrize("method", ["default", "discrete"])
def test_d_fines_layer_with_a_count_of_points_for_each_level(method):
    sizes = {"d_model": 16, "decoder_attention_heads": 2, "num_feature_levels": 2, "decoder_n_points": [2, 3]}
    config = types.SimpleNamespace(decoder_offset_scale=0.5, decoder_method=method, **sizes)
    layer = shaken(modeling("d_fine").DFineMultiscaleDeformableAttention(config))
    inputs = torch.rand(2, 7, 16), None, torch.rand(2, 7, 1, 4), torch.rand(2, 36, 16), torch.tensor(SHAPES), SHAPES
    assert_patch_routes(layer, lambda: layer(*inputs)[0], layers=1)


@pytest.mark.filterwarnings("error:scoria")
def test_every_family_is_patched_as_it_is_imported():
    import transformers

    sources = Path(transformers.__file__).parent.glob("models/*/modeling_*.py")
    families = [path.parent.name for path in sources if b"scaledeformableattention(" in path.read_bytes().lower()]
    assert len(families) >= 10
    assert any(f"transformers.models.{family}.modeling_{family}" not in sys.modules for family in families)

    def is_patched(family):
        things = (getattr(thing, "forward", thing) for thing in vars(modeling(family)).values())
        return any("scoria" in Path(f.__code__.co_filename).parts[-3:] for f in things if type(f) is types.FunctionType)

    with scoria.torch.patch():
        assert all(map(is_patched, families))
    assert not any(map(is_patched, families))


def test_an_unknown_version_is_left_alone(monkeypatch):
    module = modeling("mask2former")
    monkeypatch.setattr(module, "multi_scale_deformable_attention", lambda value, shapes: "as it was")
    with pytest.warns(UserWarning, match="does not know this version"), scoria.torch.patch():
        assert module.multi_scale_deformable_attention(1, 2) == "as it was"
