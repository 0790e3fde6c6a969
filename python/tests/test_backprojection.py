import pickle

import numpy as np
import pytest

import scoria

RANDOM = np.random.default_rng(0)


def relative_error(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def test_golden_cases(golden, each_driver):
    for case in golden("fbp", 24):
        p, sino, kept = case.params, case["sino"], case["ties"] == 0
        angles = case["angles"] if p["angles"] else None
        plan = scoria.Backprojection(
            sino.shape,
            p["slice_shape"],
            p["axis_position"],
            angles,
            p["filter"],
            grid=p["grid"],
            padding=p["padding"] or "zero",
        )
        assert relative_error(plan(sino)[kept], case["expected"][kept]) < p["tolerance_rel_l2"], case.folder.name


@pytest.mark.parametrize(
    "arguments",
    [{}, {"axis_position": 61.3, "filter_name": "hann", "slice_shape": (96, 112), "angles": np.linspace(0.1, 6, 90)}],
)
def test_beside_silx(arguments):
    from silx.opencl.backprojection import Backprojection

    sino = RANDOM.random((90, 128), np.float32)
    theirs, ours = Backprojection(sino.shape, **arguments), scoria.Backprojection(sino.shape, **arguments)
    rows, columns = np.indices(ours.slice_shape)
    inside = np.hypot(rows - ours.axis_pos, columns - ours.axis_pos) < 60  # where no ray grazes the detector's end
    for method in "filtered_backprojection", "backprojection":
        assert relative_error(getattr(ours, method)(sino)[inside], getattr(theirs, method)(sino)[inside]) < 1e-5


def test_the_halves_make_the_whole():
    stack, plan = RANDOM.random((3, 20, 32), np.float32), scoria.Backprojection((20, 32), profile=True)
    np.testing.assert_array_equal(plan.backprojection(plan.filter_projections(stack)), plan(stack))
    np.testing.assert_allclose(
        plan.filter_projections(stack, rescale=False) * np.pi / 20, plan.sino_filter(stack), rtol=1e-6
    )
    assert any("backproject" in line for line in plan.log_profile())


def test_the_fourier_method_is_near_the_direct_one():
    sino = np.tile(np.exp(-np.square((np.arange(64) - 31.5) / 8)), (90, 1))
    direct, fourier = (
        scoria.Backprojection(sino.shape, method=name, circle=True)(sino) for name in ("direct", "fourier")
    )
    assert 0 < relative_error(fourier, direct) < 1e-2


def test_a_response_replaces_the_filter() -> None:
    plan = scoria.Backprojection((3, 8), filter_response=np.full(9, 6.0))
    np.testing.assert_allclose(plan.sino_filter(np.ones((3, 8))), 2 * np.pi, rtol=1e-6)


def test_the_output_may_be_the_sinogram() -> None:
    sino, plan = RANDOM.random((32, 32), np.float32), scoria.Backprojection((32, 32))
    want = plan(sino)
    np.testing.assert_array_equal(plan(sino, output=sino), want)


def test_a_mask_and_a_read_only_output_are_refused() -> None:
    plan, frozen = scoria.Backprojection((20, 32)), np.frombuffer(bytes(4 * 32 * 32), np.float32).reshape(32, 32)
    with pytest.raises(scoria.ArgumentError, match="masked"):
        plan(np.ma.masked_equal(np.eye(20, 32), 1))
    with pytest.raises(scoria.ArgumentError, match="read-only"):
        plan(np.ones((20, 32)), output=frozen)


def test_any_strides_types_and_outputs():
    wide = RANDOM.integers(1000, size=(20, 64))
    sino, plan = wide[:, ::2], scoria.Backprojection((20, 32))
    want = plan(np.ascontiguousarray(sino, np.float32))
    for given in sino, sino.tolist(), np.asfortranarray(sino, ">u2"), sino[::-1].astype(float)[::-1]:
        np.testing.assert_array_equal(plan(given), want)
    output = np.zeros((32, 32), np.float32).T
    assert plan(sino, output=output) is output
    np.testing.assert_array_equal(output, want)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(plan))(sino), want)


@pytest.mark.parametrize(
    ("arguments", "exception", "message"),
    [
        ({"sino_shape": (20, 70000)}, ValueError, "70000 bins.*65536"),
        ({"sino_shape": (20,)}, ValueError, "two dimensions"),
        ({"sino_shape": (20, 2**70)}, ValueError, "under 2"),
        ({"angles": [1, 2]}, ValueError, "2 angles, want 20"),
        ({"axis_position": np.nan}, ValueError, "NaN"),
        ({"filter_name": "box"}, ValueError, "box"),
        ({"ctx": object()}, NotImplementedError, "OpenCL"),
        ({"extra_options": {"cutoff": 0.5}}, NotImplementedError, "filter_response"),
        ({"device": "no such card"}, scoria.NoDeviceError, "no such card"),
    ],
)
def test_bad_plans(arguments, exception, message):
    with pytest.raises(exception, match=message):
        scoria.Backprojection(**{"sino_shape": (20, 32), **arguments})


def test_bad_calls():
    with scoria.Backprojection((20, 32), devicetype="cpu") as plan:
        with pytest.raises(ValueError, match=r"\(32, 20\), want \(20, 32\)"):
            plan(np.ones((32, 20)))
        with pytest.raises(TypeError, match="complex"):
            plan(np.ones((20, 32), complex))
    with pytest.raises(scoria.Error, match="closed"):
        plan(np.ones((20, 32)))
