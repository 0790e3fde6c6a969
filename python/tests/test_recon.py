import inspect
import json
import re
import signal
import subprocess
import threading
import warnings
from pathlib import Path

import h5py
import numpy as np
import pytest

import scoria

COMMAND = Path(scoria.__file__).parents[1] / "bin" / "scoria"
ROWS, BINS, AXIS = 6, 64, 33.4
ANGLES = np.linspace(0, np.pi, 90, endpoint=False)
BLOBS = [(0, 0, 7, 0.01), (10, -6, 3, 0.03)]  # x, y, width and density, which grows with the row
FLATS, DARKS = np.full((3, ROWS, BINS), 40100, np.uint16), np.full((ROWS, BINS), 100, np.uint16)
GAINS = 1 + np.arange(ROWS)[:, None] / ROWS

pytestmark = pytest.mark.filterwarnings("error::scoria.ReconWarning")


def counts():
    t, theta = np.arange(BINS) - AXIS, ANGLES[:, None]
    lines = sum(
        density
        * width
        * np.sqrt(2 * np.pi)
        * np.exp(-((t - x * np.cos(theta) + y * np.sin(theta)) ** 2) / 2 / width**2)
        for x, y, width, density in BLOBS
    )
    return np.round(100 + 40000 * np.exp(-lines[:, None] * GAINS)).astype(np.uint16)


SCAN = counts()


def recon(scan=SCAN, **keywords):
    return scoria.recon(scan, **{"flats": FLATS, "darks": DARKS, "axis": AXIS, **keywords})


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_arrays_give_the_true_volume_and_axis(each_driver):
    result = recon(angles=ANGLES, axis=None)
    t = np.arange(BINS) - (BINS - 1) / 2
    truth = sum(d * np.exp(-((t - x) ** 2 + (t[:, None] - y) ** 2) / 2 / w**2) for x, y, w, d in BLOBS)
    np.testing.assert_allclose(result.volume, truth * GAINS[:, None], atol=2e-3)
    assert result.axis == pytest.approx(AXIS, abs=0.05) == result.record["axis"]
    assert (result.volume.dtype, result.record["axis_found"]) == (np.float32, True)
    assert "axis_found" in [event["kind"] for event in result.events]


def test_every_flag_is_a_keyword():
    def flags(*command):
        text = subprocess.run([COMMAND, *command, "--help"], capture_output=True, text=True, check=True).stdout
        return set(re.findall(r"^ {2}(?:-\w,| {3}) --(?:\[no-\])?([a-z-]+)", text, re.MULTILINE))

    keywords = set(inspect.signature(scoria.recon).parameters) - {"scan", "device", "progress"}
    assert keywords == {flag.replace("-", "_") for flag in flags("recon") - flags()}


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        (
            {"rows": slice(2, None), "columns": (1, 63), "slice_shape": (40, 50), "circle": False, "dtype": np.uint8},
            "--rows 2: --columns 1:63 --slice-shape 40x50 --no-circle --dtype uint8",
        ),
        (
            {"skip": [7, np.int64(9)], "projections": range(0, 90, 2), "pixel_size": 2e-6, "unit": "mm", "rings": True},
            "--skip 7,9 --projections 0:90:2 --pixel-size 2um --unit mm --rings",
        ),
        ({"sweep": (33, 34, 0.5), "memory": 2**28}, "--sweep 33:34:0.5 --memory 256M"),
        ({"sweep": [32, 33, 34]}, "--sweep 32:34:1"),
        (
            {"solver": "tv", "iterations": 3, "nonnegative": True, "tv_weight": 0.01},
            "--solver tv --iterations 3 --nonnegative --tv-weight 0.01",
        ),
        (
            {"source_distance": "20mm", "detector_distance": 0.02, "pixel_size": "10um", "centre_row": 2},
            "--source-distance 20mm --detector-distance 20mm --pixel-size 10um --centre-row 2",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::scoria.ReconWarning")
def test_keywords_do_what_flags_do(device, keywords, flags):
    for name, array in {"scan": SCAN, "flats": FLATS, "darks": DARKS}.items():
        np.save(name, array)
    line = f"recon scan.npy -o v.npy --flats flats.npy --darks darks.npy --axis {AXIS} --json {flags}"
    done = subprocess.run([COMMAND, *line.split(), "--device", device.info.uuid], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result, summary = recon(**keywords), json.loads(done.stdout)
    np.testing.assert_array_equal(result.volume, np.load("v.npy"))
    assert {name for name in summary if summary[name] != result.record[name]} == {
        "input",
        "output",
        "run_id",
        "seconds",
    }


class Counted:
    """Something that can only be sliced."""

    def __init__(self, array):
        self.array, self.shape, self.sizes = array, array.shape, []

    def __getitem__(self, box):
        assert threading.current_thread() is threading.main_thread()
        self.sizes.append(self.array[box].size)
        return self.array[box]


def test_a_scan_in_any_form_gives_the_same_volume():
    want = recon().volume
    np.save("scan.npy", SCAN)
    np.save("flats.npy", FLATS)
    with h5py.File("scan.h5", "w") as file:
        dataset = file.create_dataset("counts", data=SCAN, chunks=(7, 4, BINS), compression="gzip")
        for scan in (
            dataset,
            Path("scan.npy"),
            np.asfortranarray(SCAN, ">u2"),
            SCAN.tolist(),
            SCAN.astype(np.longdouble),
        ):
            np.testing.assert_array_equal(recon(scan).volume, want)
    np.testing.assert_array_equal(recon("scan.h5::/counts").volume, want)
    np.testing.assert_array_equal(recon(flats="flats.npy", darks=Counted(DARKS)).volume, want)
    np.testing.assert_array_equal(recon(scoria.to_device(SCAN)).volume.get(), want)
    np.testing.assert_allclose(recon(SCAN[:, 1], flats=FLATS[:, 1], darks=DARKS[1]).volume, want[1], atol=1e-6)


def test_a_sliceable_scan_is_read_a_slab_at_a_time():
    scan = Counted(np.tile(SCAN, (1, 20, 1)))
    recon(scan, flats=None, darks=None, slab_rows=4, rows=(0, 8))
    assert max(scan.sizes) < scan.array.size / 2


def test_outputs():
    want = recon().volume
    with h5py.File("out.h5", "w") as file:
        dataset = file.create_dataset("volume", want.shape, np.float32)
        for output in np.empty_like(want), np.empty_like(want, order="F"), scoria.DeviceArray(want.shape), dataset:
            assert recon(output=output, slab_rows=4).volume is output
            np.testing.assert_array_equal(output, want)
    np.testing.assert_array_equal(recon(output=Path("v.npy")).volume, want)
    with pytest.raises(FileExistsError, match="force=True"):
        recon(output="v.npy")
    assert recon(preview="p.png").volume is not None and Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert recon(output="slices/", shard=(0, 2)).record["missing"] == 3
    assert recon(output="slices/", resume=True).record["kept"] == 3


def test_a_wrong_output_is_refused_before_the_work():
    steps = []
    with pytest.raises(TypeError, match="float64"):
        recon(solver="sirt", output=np.empty((ROWS, BINS, BINS)), progress=lambda *step: steps.append(step))
    assert not steps


def test_no_output_replaces_the_file_behind_an_array():
    np.save("mapped.npy", SCAN)
    with h5py.File("scan.h5", "w") as file:
        file["counts"] = SCAN
        for scan, name in (file["counts"], "scan.h5"), (np.load("mapped.npy", mmap_mode="r"), "mapped.npy"):
            with pytest.raises(scoria.ArgumentError, match="choose another name"):
                recon(scan, output=name, force=True)


def test_events_are_warnings_that_name_keywords():
    with pytest.warns(scoria.ReconWarning) as caught:
        scoria.recon(np.log(40100 / SCAN), axis=AXIS)
    assert "use no_log=True" in {warning.message.kind: str(warning.message) for warning in caught}["like_integrals"]
    assert {warning.filename for warning in caught} == {__file__}


def test_degrees_get_a_warning_unless_they_are_named():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        recon(angles=np.rad2deg(ANGLES))
    assert (caught[0].message.kind, caught[0].filename) == ("like_degrees", __file__)
    np.testing.assert_allclose(recon(angles=np.rad2deg(ANGLES), angle_unit="deg").volume, recon().volume, atol=1e-6)


def test_progress(capsys):
    steps = []
    recon(slab_rows=4, progress=lambda *step: steps.append(step))
    assert (steps, capsys.readouterr().err) == ([(0, 6), (4, 6), (6, 6)], "")
    recon(progress=True)
    assert "6/6 slices" in capsys.readouterr().err


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_it_and_leaves_no_file(device):
    steps = []

    def interrupt(done, total):
        steps.append(done)
        if done == 1:
            threading.Timer(0.01, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()

    device.clear_cache()
    before = device.memory_usage().used_bytes
    with pytest.raises(KeyboardInterrupt):
        scan = np.broadcast_to(SCAN[:, :1], (90, 20000, BINS))
        recon(scan, flats=None, darks=None, output="v.npy", slab_rows=4, progress=interrupt)
    assert steps[-1] < 10000
    assert not list(Path().iterdir())
    assert device.memory_usage().used_bytes <= before


class Broken(Counted):
    def __getitem__(self, box):
        return 1 / 0 if self.sizes else super().__getitem__(box)


@pytest.mark.parametrize(
    ("keywords", "exception", "message"),
    [
        ({"scan": "absent.h5"}, FileNotFoundError, "absent.h5"),
        ({"scan": None}, TypeError, "a path or an array"),
        ({"scan": SCAN * 1j}, TypeError, "complex"),
        ({"scan": SCAN[None]}, ValueError, r"\(1, 90, 6, 64\) is not a scan"),
        ({"scan": SCAN[:0]}, ValueError, "no values"),
        ({"scan": np.ma.masked_equal(SCAN, SCAN[0, 0, 30])}, ValueError, "masked"),
        ({"scan": Broken(SCAN)}, ZeroDivisionError, "zero"),
        ({"flats": FLATS[:, 1:]}, ValueError, r"flats: shape \(3, 5, 64\)"),
        ({"normalised": True}, ValueError, "cannot go with flats"),
        ({"angles": ANGLES[1:]}, ValueError, "89 angles for 90"),
        ({"angles": ANGLES, "angle_range": (0, 180)}, ValueError, "angle_range"),
        ({"ring_window": 5}, ValueError, "ring_window goes with rings=True"),
        ({"filter": "box"}, ValueError, "filter.*box"),
        ({"rows": (3, object)}, TypeError, "rows"),
        ({"projections": [0, 20, 40]}, TypeError, "a slice"),
        ({"sweep": (23, 24, 25)}, ValueError, "step fits"),
        ({"sweep": [23, 30, 0.5]}, ValueError, "evenly"),
        ({"skip": [False, True]}, TypeError, "flatnonzero"),
        ({"memory": "1M", "slice_shape": (900, 900), "slab_rows": 4}, MemoryError, "raise memory"),
        ({"scan": __file__ + "/scan.npy"}, scoria.FileError, "not a directory"),
        ({"pixel_size": 0.65}, ValueError, "with its unit"),
        ({"resume": True}, ValueError, "folder"),
        ({"output": ""}, ValueError, "empty"),
        ({"output": np.empty((6, 64, 65), np.float32)}, ValueError, r"want \(6, 64, 64\)"),
        ({"output": np.empty((6, 64, 64))}, TypeError, "float64, want float32"),
        ({"output": SCAN[::2]}, ValueError, "overlaps scan"),
    ],
)
def test_errors(keywords, exception, message):
    with pytest.raises(exception, match=message):
        recon(**keywords)
