import numpy as np
import pytest
import scipy.fft

import scoria

RANDOM = np.random.default_rng(0)
FAMILIES = "fft", "ifft", "rfft", "irfft", "hfft", "ihfft"


def noise(family, shape, dtype=np.float32):
    real = RANDOM.normal(size=shape).astype(dtype)
    return real if family in ("rfft", "ihfft") else real + 1j * RANDOM.normal(size=shape).astype(dtype)


def check(name, x, *arguments, **named):
    want = getattr(scipy.fft, name)(np.asarray(x), *arguments, **named)
    with scipy.fft.set_backend(scoria.scipy_fft, only=True):
        got = getattr(scipy.fft, name)(x, *arguments, **named)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    assert np.linalg.norm(got - want) <= 30 * np.finfo(want.dtype).eps * np.linalg.norm(want)
    return got


@pytest.mark.parametrize("family", FAMILIES)
def test_against_scipy(family):
    x = noise(family, (4, 6, 4))
    kept = x.copy()
    for norm in None, "backward", "ortho", "forward":
        check(family, x, norm=norm)
        check(family + "2", x, norm=norm)
    check(family, x, 5, 1)
    check(family, x, n=5, axis=-1, overwrite_x=False, workers=-1, plan=None)
    check(family + "2", x, (4, 5), (2, 0), "forward")
    check(family + "n", x)
    check(family + "n", x, s=(4, 6))
    check(family + "n", x, s=(-1, 5), axes=(0, -1))
    np.testing.assert_array_equal(x, kept)


@pytest.mark.parametrize("dtype", ["?", "u2", "i8", "f2", ">f4", "f8"])
def test_types_follow_scipy(dtype):
    x = RANDOM.integers(3, size=(4, 3)).astype(dtype).T
    for name in "fft", "rfft", "irfft":
        check(name, x)


def test_lists_and_empty_batches():
    check("fft", [1, 2, 3, 4])
    check("rfft", np.empty((0, 4), np.float32))
    check("fftn", np.ones(3, np.complex64), axes=())


@pytest.mark.parametrize("named", [{}, {"n": 5, "norm": "forward"}])
def test_a_device_array_gives_one(named):
    with scipy.fft.set_backend(scoria.scipy_fft, only=True):
        x = noise("rfft", (3, 4))
        got = scipy.fft.rfft(scoria.to_device(x), **named)
    assert isinstance(got, scoria.DeviceArray)
    np.testing.assert_allclose(got, scipy.fft.rfft(x, **named), atol=1e-5)


def test_scipy_keeps_what_the_backend_lacks():
    with scipy.fft.set_backend(scoria.scipy_fft):
        assert scipy.fft.dct([1.0, 1.0])[0] == 4
        assert scipy.fft.fft(np.ones(2, np.longdouble)).dtype == np.clongdouble


@pytest.mark.parametrize(
    ("name", "x", "named", "exception"),
    [
        ("fft", [], {}, ValueError),
        ("fft", [1], {"n": 0}, ValueError),
        ("fft", [1], {"axis": 1}, IndexError),
        ("fft", [1], {"norm": "none"}, ValueError),
        ("rfft", [1j], {}, TypeError),
        ("fft2", [1], {}, ValueError),
        ("fftn", [[1]], {"axes": (0, -2)}, ValueError),
        ("fftn", [[1]], {"s": (1, 1), "axes": (0,)}, ValueError),
        ("rfftn", [1], {"axes": ()}, ValueError),
    ],
)
def test_errors_are_scipys(name, x, named, exception):
    for backend in "scipy", scoria.scipy_fft:
        with scipy.fft.set_backend(backend, only=True), pytest.raises(exception):
            getattr(scipy.fft, name)(x, **named)
