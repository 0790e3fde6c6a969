"""silx's own tests, as they are installed, on Scoria's classes. `make test-silx` runs them."""

import numpy as np
import pytest
from silx.math.fft.test import test_fft
from silx.opencl.test import test_backprojection

import scoria

SILX_FFT = test_fft.FFT


@pytest.fixture(scope="session")
def scan_files(tmp_path_factory):
    """Stand in for the two files that silx downloads: Gaussian blobs, whose line integrals are known exactly."""
    folder, places = tmp_path_factory.mktemp("silx"), np.arange(512) - 255.5
    angles = np.linspace(0, np.pi, 500, endpoint=False)[:, None]
    image, sinogram = np.zeros((512, 512)), np.zeros((500, 512))
    for x, y, width, height in [(0, 0, 50, 10), (90, -40, 20, 20), (-60, 110, 15, -8)]:
        image += height * np.exp(-((places - x) ** 2 + (places[:, None] - y) ** 2) / (2 * width**2))
        offsets = places - x * np.cos(angles) + y * np.sin(angles)
        sinogram += height * width * np.sqrt(2 * np.pi) * np.exp(-(offsets**2) / (2 * width**2))
    np.savez(folder / "sino500.npz", data=sinogram.astype(np.float32))
    np.savez(folder / "rec_astra_500.npz", data=image.astype(np.float32))
    return folder


@pytest.fixture(scope="class")
def test_options_class_attr():
    """silx's FFT tests ask for this, and use nothing of it."""


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, scan_files):
    made = []

    def counted(cls):
        return lambda *arguments, **named: made.append(cls) or cls(*arguments, **named)

    def fft(*arguments, backend, **named):  # NumPy's backend is the tests' reference
        return (SILX_FFT if backend == "numpy" else counted(scoria.FFT))(*arguments, backend=backend, **named)

    monkeypatch.setattr(test_fft, "FFT", fft)
    monkeypatch.setattr(test_fft, "get_cuda_context", lambda: None)
    monkeypatch.setattr(test_backprojection.backprojection, "Backprojection", counted(scoria.Backprojection))
    monkeypatch.setattr(test_backprojection.utilstest, "getfile", lambda name: scan_files / name)
    yield
    assert made, "the test made no plan of Scoria's"


def never_skipped(cls):
    """silx skips a backend whose library is absent, but Scoria stands in for those too."""
    for name in dir(cls):
        test = getattr(cls, name) if name.startswith("test") else None
        if getattr(test, "__unittest_skip__", False):
            setattr(cls, name, test.__wrapped__)
    cls.__unittest_skip__, cls.skipTest = False, cls.fail
    return cls


@never_skipped
class TestBackprojection(test_backprojection.TestFBP):
    pass


@never_skipped
class TestFFT(test_fft.TestFFT):
    test_norms_numpy = None  # it tests the reference alone
