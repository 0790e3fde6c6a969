"""The one call by which the package reaches every op, and the device's settings."""

from typing import Any

import numpy as np
import pytest

import scoria
from scoria import _library
from scoria._arrays import _describe


def run(op: str, arrays: dict[str, Any], **options: object) -> None:
    described = {name: _describe(array) for name, array in arrays.items()}
    _library.call_op(scoria.get_device()._handle, op, described, **options)


@pytest.mark.parametrize(
    ("filtering", "summing"),
    [({"filter": "hann", "padding": "edge"}, {"grid": "silx"}), ({}, {"method": "fourier", "circle": True})],
)
def test_the_halves_of_fbp_by_name_match_its_plan(filtering: dict[str, Any], summing: dict[str, Any]) -> None:
    sinograms = np.random.default_rng(0).random((2, 20, 32), np.float32)
    angles, axis = np.linspace(0.1, 3, 20), np.array([13.5])
    rows, slices = np.empty_like(sinograms), np.empty((2, 24, 28), np.float32)
    run("fbp_filter", {"rows": rows, "sinograms": sinograms}, **filtering)
    run("fbp_backproject", {"slices": slices, "rows": rows, "angles": angles, "axis": axis}, **summing)
    settings = {"grid": "centred", "padding": filtering.get("padding", "zero"), **summing}
    plan = scoria.Backprojection((20, 32), (24, 28), axis[0], angles, filtering.get("filter"), **settings)
    np.testing.assert_allclose(slices, plan(sinograms), atol=1e-5)


def test_a_filter_takes_a_response() -> None:
    sinograms, rows = np.ones((3, 8), np.float32), np.empty((3, 8), np.float32)
    run("fbp_filter", {"rows": rows, "sinograms": sinograms, "response": np.full(9, 6.0)})
    np.testing.assert_allclose(rows, 2 * np.pi, rtol=1e-6)


def test_fft_by_name_follows_numpy() -> None:
    signal, spectrum = np.random.default_rng(0).random((6, 5)), np.empty((4, 5), np.complex128)
    run("fft", {"spectrum": spectrum, "signal": signal}, axes=[0], norm="ortho")
    np.testing.assert_allclose(spectrum, np.fft.rfft(signal, axis=0, norm="ortho"), atol=1e-14)


def test_a_small_submission_budget_cuts_the_work_and_keeps_the_result(device: scoria.Device) -> None:
    def reconstruct(on: scoria.Device) -> tuple[Any, int]:
        plan = scoria.Backprojection((64, 200), profile=True, device=on)
        image = plan(np.ones((64, 200)))
        return image, sum(int(line.split()[-4]) for line in plan.log_profile()[:-1])

    whole, few = reconstruct(device)
    with scoria.Device(device.info.index, submission_work=10**6) as careful:
        pieces, many = reconstruct(careful)
    assert many > few
    np.testing.assert_array_equal(pieces, whole)


def test_a_lost_device_advises_the_keyword(monkeypatch: pytest.MonkeyPatch) -> None:
    class Lost:
        scoria_close = staticmethod(lambda: 7)
        scoria_last_error = staticmethod(lambda: b"lower scoria_device_options.submission_work or")

    with monkeypatch.context() as patch, pytest.raises(scoria.DeviceLostError, match=r"submission_work in scoria\."):
        patch.setattr(_library, "_load", Lost)
        _library.call("scoria_close")
