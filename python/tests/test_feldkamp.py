import re
from pathlib import Path

import numpy as np
import pytest

import scoria


def error(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def blob(shape):
    """A smooth object off the axis, which sampling barely changes."""
    places = np.meshgrid(*(np.arange(n) - (n - 1) / 2 for n in shape), indexing="ij")
    return np.exp(-sum((place - centre) ** 2 for place, centre in zip(places[::-1], (7, -5, 1))) / 40)


@pytest.mark.parametrize("degrees", [360, 220])
@pytest.mark.parametrize("cone", [{}, {"rows": 41, "centre_row": 22, "slices": 33, "first_slice": 4}])
def test_it_inverts_the_projector(each_driver, degrees, cone):
    angles = np.deg2rad(np.arange(0, degrees, 5))
    geometry = scoria.Geometry(angles, 50, slice_shape=(44, 47), axis=23.7, source_distance=110, **cone)
    volume = blob(geometry.volume_shape)
    got = scoria.feldkamp(scoria.project(volume, geometry), geometry, circle=True)
    assert got.dtype == np.float32
    level = 22 - 4 if cone else ...
    assert error(got[level], volume[level]) < 0.02
    assert error(got, volume) < (0.02 if degrees == 360 else 0.07)  # the method's own, which falls as 1 / distance
    assert not got[..., 0, 0].any()


def test_an_axis_off_centre_has_its_overlap_weighed():
    angles = np.deg2rad(np.arange(0, 360, 4))
    geometry = scoria.Geometry(angles, 36, slice_shape=(44, 47), axis=7.3, source_distance=110)
    volume = blob(geometry.volume_shape)
    assert error(scoria.feldkamp(scoria.project(volume, geometry), geometry), volume) < 0.03


@pytest.mark.parametrize(("degrees", "axis", "message"), [(180, 15, "short of"), (240, 4, "nearer end")])
def test_it_warns_of_missing_lines(degrees, axis, message):
    geometry = scoria.Geometry(np.deg2rad(np.arange(0, degrees, 3)), 32, axis=axis, source_distance=60)
    with pytest.warns(scoria.ReconWarning, match=message):
        scoria.feldkamp(np.zeros(geometry.sinogram_shape), geometry)


def test_a_stack_of_fans_stays_on_the_device():
    geometry = scoria.Geometry(np.linspace(0, 2 * np.pi, 30, endpoint=False), 21, source_distance=50)
    sinograms = np.random.default_rng(1).random((3, 30, 21), np.float32)
    got = scoria.feldkamp(scoria.to_device(sinograms), geometry, filter_name="hann", padding="edge")
    assert isinstance(got, scoria.DeviceArray)
    alone = scoria.feldkamp(sinograms[2], geometry, filter_name="hann", padding="edge")
    assert error(np.asarray(got)[2], alone) < 1e-5
    assert error(scoria.feldkamp(sinograms[2], geometry, filter_name="hann"), alone) > 0.01
    assert error(scoria.feldkamp(sinograms[2], geometry, padding="edge"), alone) > 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "parallel beam"),
        ({"source_distance": 5}, "inside the volume"),
        ({"source_distance": 50, "rows": 3}, "sinogram_shape"),
        ({"source_distance": 50, "axis": [4, 5]}, "want one"),
    ],
)
def test_it_refuses(options, message):
    with pytest.raises(scoria.ArgumentError, match=message):
        scoria.feldkamp(np.zeros((2, 10)), scoria.Geometry([0, 1], 10, **options))


def test_the_page_runs():
    page = (Path(__file__).resolve().parents[2] / "docs" / "beams.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert abs(names["volume"][16, 32, 32] - 1) < 0.02
