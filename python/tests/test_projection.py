import os
import re
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
import torch

import scoria
import scoria.torch

ANGLES = np.linspace(0, 2 * np.pi, 13, endpoint=False)
GEOMETRIES = {
    "parallel": scoria.Geometry(ANGLES, 21, slice_shape=(14, 17), axis=9.6),
    "fan": scoria.Geometry(ANGLES, 21, source_distance=50),
    "cone": scoria.Geometry(ANGLES, 15, source_distance=40, rows=4, centre_row=0.7, slices=7, first_slice=-1),
}
each_beam = pytest.mark.parametrize("geometry", GEOMETRIES.values(), ids=GEOMETRIES)


def noise(*shape):
    return np.random.default_rng(len(shape)).standard_normal(shape).astype(np.float32)


def test_a_voxel_casts_its_shadow_where_the_geometry_says():
    geometry = scoria.Geometry(
        [0.3], 40, slice_shape=(21, 31), axis=17.5, source_distance=50, rows=30, centre_row=9, slices=12, first_slice=10
    )
    volume = np.zeros(geometry.volume_shape)
    volume[8, 2, 22] = 1
    x, y, z = 22 - 15, 2 - 10, 8 + 10 - 9
    magnification = 50 / (50 + x * np.sin(0.3) + y * np.cos(0.3))
    shadow = scoria.project(volume, geometry)[:, 0]
    centre = [np.average(indices, weights=shadow) for indices in np.indices(shadow.shape)]
    want = 9 + z * magnification, 17.5 + (x * np.cos(0.3) - y * np.sin(0.3)) * magnification
    np.testing.assert_allclose(centre, want, atol=0.1)


@each_beam
def test_backproject_is_the_adjoint(geometry, each_driver):
    x, y = noise(*geometry.volume_shape), noise(*geometry.sinogram_shape)
    left = np.vdot(scoria.project(x, geometry).astype(float), y)
    on_device = scoria.backproject(scoria.to_device(y), geometry)
    assert np.vdot(x.astype(float), on_device.get()) == pytest.approx(left, rel=1e-5)


@each_beam
def test_sirt_is_the_loop_that_numpy_would_write(geometry):
    b = scoria.project(abs(noise(*geometry.volume_shape)), geometry)
    columns = scoria.backproject(np.ones_like(b), geometry)
    rows = scoria.project(columns > 1e-3, geometry)
    ray_steps, voxel_steps = (np.where(sums > 1e-3, 1 / np.maximum(sums, 1e-3), 0) for sums in (rows, columns))
    x = np.zeros(geometry.volume_shape)
    for _ in range(4):
        x += voxel_steps * scoria.backproject(ray_steps * (b - scoria.project(x, geometry)), geometry)

    heard = []
    solution = scoria.solve(b, geometry, iterations=4, progress=heard.append)
    np.testing.assert_allclose(solution.volume, x, atol=1e-5)
    residual = np.linalg.norm(b - scoria.project(x, geometry)) / np.linalg.norm(b)
    assert solution.residual == pytest.approx(residual, rel=1e-4)
    assert [p.iteration for p in heard] == [1, 2, 3, 4]
    assert heard[-1] == (4, 1, pytest.approx(residual, rel=1e-4))


def test_the_options_reach_the_solver():
    geometry = GEOMETRIES["fan"]
    b = noise(3, *geometry.sinogram_shape)
    chosen = scoria.solve(b, geometry, "tv", iterations=9, nonnegative=True, circle=True)
    assert chosen.volume.min() == 0 and not chosen.volume[:, 0, 0].any()
    output = np.empty((21, 21), np.float32)
    given = dict(iterations=9, nonnegative=True, circle=True, output=output)
    scoria.solve(scoria.to_device(b[1]), geometry, "tv", tv_weight=chosen.tv_weights[1], **given)
    np.testing.assert_allclose(output, chosen.volume[1], atol=1e-6)
    scoria.solve(b[1], geometry, "tv", tv_weight=chosen.tv_weights[1] / 100, **given)
    assert not np.allclose(output, chosen.volume[1], atol=1e-4)
    assert scoria.solve(b[:0], geometry, "cgls").volume.shape == (0, 21, 21)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_a_solver():
    geometry = GEOMETRIES["parallel"]
    b = noise(*geometry.sinogram_shape)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        scoria.solve(b, geometry, iterations=1_000_000)
    with pytest.raises(ZeroDivisionError):
        scoria.solve(b, geometry, iterations=1_000_000, progress=lambda _: 1 / 0)
    assert scoria.solve(b, geometry, iterations=2).residual < 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: scoria.Geometry([0, np.nan], 8), "angles is .*finite"),
        (lambda: scoria.Geometry([], 8), "angles"),
        (lambda: scoria.Geometry([0], 8, rows=3), "source_distance"),
        (lambda: scoria.Geometry([0], 8, source_distance=0), "above 0"),
        (lambda: scoria.Geometry([0], 8, source_distance=30, centre_row=1), "give its rows"),
        (lambda: scoria.project(noise(8, 8), scoria.Geometry([0], 8, source_distance=3)), "inside the volume"),
        (lambda: scoria.project(noise(17, 14), GEOMETRIES["parallel"]), r"volume_shape, \(14, 17\)"),
        (lambda: scoria.project(noise(2, 7, 15, 15), GEOMETRIES["cone"]), "three dimensions"),
        (lambda: scoria.backproject(noise(13, 21), ANGLES), "want a scoria.Geometry"),
        (lambda: scoria.solve(noise(13, 21), GEOMETRIES["fan"], "art"), "want sirt, cgls or tv"),
        (lambda: scoria.solve(noise(13, 21), GEOMETRIES["fan"], "cgls", nonnegative=True), "cgls cannot"),
        (lambda: scoria.solve(noise(13, 21), GEOMETRIES["fan"], "tv", tv_weight=0), "above 0"),
        (lambda: scoria.torch.project(torch.zeros(21, 20), GEOMETRIES["fan"]), "volume_shape"),
        (lambda: scoria.torch.project(torch.zeros(21, 21).double(), GEOMETRIES["fan"]), "float64"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(scoria.ArgumentError, match=message):
        mistake()


def test_angles_in_degrees_draw_a_warning():
    with pytest.warns(scoria.ReconWarning, match="degrees"):
        scoria.Geometry(range(180), 8)


def test_the_manual_runs():
    page = (Path(__file__).resolve().parents[2] / "docs" / "solvers.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert np.linalg.norm(names["volume"] - names["ball"]) < 0.25 * np.linalg.norm(names["ball"])
    assert names["step"].grad < 0


@each_beam
def test_each_torch_op_is_the_others_gradient(geometry):
    x = torch.from_numpy(noise(2, 3, *geometry.volume_shape)).transpose(0, 1).requires_grad_()
    y = torch.from_numpy(noise(3, 2, *geometry.sinogram_shape)).requires_grad_()
    projected = scoria.torch.project(x, geometry)
    np.testing.assert_allclose(projected.detach()[2, 1], scoria.project(x.detach()[2, 1], geometry), atol=1e-4)
    (gradient,) = torch.autograd.grad(projected, x, y, create_graph=True)
    np.testing.assert_allclose(gradient.detach()[2, 1], scoria.backproject(y.detach()[2, 1], geometry), atol=1e-4)
    torch.testing.assert_close(gradient, scoria.torch.backproject(y, geometry))
    torch.testing.assert_close(torch.autograd.grad(gradient, y, x.detach())[0], projected)
    assert scoria.torch.project(x[:0], geometry).shape == (0, 2, *geometry.sinogram_shape)
