import pickle
import warnings
import weakref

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
        plan.filter_projections(stack, rescale=False) * np.pi / 20, plan.sino_filter(stack), atol=1e-7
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


@pytest.mark.parametrize("name", ["ramlak", "shepp-logan", "cosine", "hamming", "hann", "tukey", "lanczos"])
@pytest.mark.parametrize("cutoff", [1, 0.6])
def test_each_cutoff_is_silxs(name, cutoff):
    from silx.image.tomography import compute_fourier_filter

    sino = RANDOM.random((5, 44))
    plan = scoria.Backprojection(sino.shape, filter_name=name, extra_options={"cutoff": cutoff, "use_textures": False})
    response = compute_fourier_filter(96, name, cutoff)[:49] * np.pi / 5
    np.testing.assert_allclose(plan.sino_filter.filter_f, response, atol=1e-7)
    want = np.fft.irfft(np.fft.rfft(sino, 96) * response)[:, :44]
    for each in plan, pickle.loads(pickle.dumps(plan)):
        np.testing.assert_allclose(each.sino_filter(sino), want, atol=1e-6)


def test_the_filter_can_be_replaced():
    sino, plan = RANDOM.random((5, 44)), scoria.Backprojection((5, 44), filter_name="hann")
    before = plan(sino)
    plan.sino_filter.set_filter(2 * plan.sino_filter.filter_f, normalize=False)
    np.testing.assert_allclose(plan(sino), 2 * before, atol=1e-6)
    plan.sino_filter.set_filter(np.full(49, 5.0))
    np.testing.assert_allclose(plan.sino_filter(sino), np.pi * sino, atol=2e-6)
    with pytest.raises(ValueError, match="48 values, want 49"):
        plan.sino_filter.set_filter(np.ones(48))
    with pytest.raises(NotImplementedError, match="imaginary"):
        plan.sino_filter.set_filter(np.full(49, 1j))
    alive = weakref.ref(plan)
    del plan
    assert alive() is None


@pytest.mark.parametrize(
    ("angles", "warned"),
    [
        (np.linspace(0, 180, 20, endpoint=False), True),
        (np.linspace(-60, 60, 20), True),
        (np.linspace(0, 355, 72), True),  # 113 half turns, to a part in ten million
        (np.linspace(0, 2 * np.pi, 20), False),
        (np.linspace(np.pi, 3 * np.pi, 20), False),
        (np.linspace(0, 6 * np.pi, 20, endpoint=False), False),
        (np.arange(200) * np.pi * (5**0.5 - 1) / 2, False),
    ],
)
def test_degrees_get_a_warning(angles, warned):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scoria.Backprojection((len(angles), 8), angles=angles)
    assert [(w.filename, "degrees" in str(w.message)) for w in caught] == [(__file__, True)] * warned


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
        ({"extra_options": {"gpu_offset_x": 0.5}}, NotImplementedError, "centred"),
        ({"extra_options": {"cutoff": 0}}, ValueError, "cutoff is 0"),
        ({"extra_options": {"cutoff": 0.5}, "filter_name": "box"}, ValueError, "box"),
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
