import numpy as np
import pytest

import scoria

RANDOM = np.random.default_rng(0)
NUMPY_NORMS = {"rescale": ("backward", "backward"), "ortho": ("ortho", "ortho"), "none": ("backward", "forward")}


def assert_near(got, want, tolerance):
    assert got.shape == want.shape
    assert np.linalg.norm(got - want) < tolerance * np.linalg.norm(want)


@pytest.mark.parametrize(
    ("shape", "dtype", "axes", "normalize"),
    [
        ((6, 101), np.complex64, (-1,), "rescale"),
        ((9, 4, 10), np.float32, (2, 0), "ortho"),
        ((12, 7), np.float32, None, "none"),
    ],
)
def test_against_numpy(each_driver, shape, dtype, axes, normalize):
    real = dtype == np.float32
    signal = RANDOM.normal(size=shape) + (0 if real else 1j * RANDOM.normal(size=shape))
    forward, inverse = (np.fft.rfftn, np.fft.irfftn) if real else (np.fft.fftn, np.fft.ifftn)
    listed = axes or range(len(shape))
    spectrum = forward(signal, axes=listed, norm=NUMPY_NORMS[normalize][0])
    back = inverse(spectrum, [shape[axis] for axis in listed], listed, norm=NUMPY_NORMS[normalize][1])
    plan = scoria.FFT(shape, dtype, axes=axes, normalize=normalize)
    assert_near(plan.ifft(spectrum), back, 3e-6)  # first, so that no earlier result can stand in
    assert_near(plan.fft(np.asfortranarray(signal), do_async=True), spectrum, 3e-6)


def test_double_precision_in_place():
    signal = RANDOM.normal(size=(5, 48)) + 0j
    want = np.fft.fftn(signal)
    assert scoria.FFT(template=signal).fft(signal, output=signal) is signal
    assert_near(signal, want, 1e-14)


def test_errors():
    for arguments, exception, message in [
        ({}, ValueError, "shape and dtype"),
        ({"shape": 8, "dtype": int}, TypeError, "int64"),
        ({"shape": (8, 8), "axes": (1, -1)}, ValueError, "ax"),
        ({"shape": 8, "normalize": "unitary"}, ValueError, "unitary"),
        ({"shape": 8, "shape_out": 16}, NotImplementedError, r"\(5,\)"),
    ]:
        with pytest.raises(exception, match=message):
            scoria.FFT(**arguments)
    with pytest.raises(ValueError, match=r"\[9\], want \[8\]"):
        scoria.FFT(8, np.complex64).fft(np.ones(9))
