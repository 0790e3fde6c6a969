import glob
import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

import scoria

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SCORIA_SHARED") or ROOT.parent / "shared")


def manifest(variable, *patterns):
    found = [path for pattern in patterns for path in sorted(glob.glob(pattern))]
    return os.environ.get(variable) or (found or patterns)[0]


# The drivers and variables are those of internal/testkit/gputest.
os.environ.pop("SCORIA_DEVICE", None)
os.environ["SCORIA_TUNING"] = "off"
DRIVERS = [os.environ["SCORIA_TEST_DEVICE"]] if os.environ.get("SCORIA_TEST_DEVICE") else ["lavapipe", "swiftshader"]
if len(DRIVERS) > 1:
    CHROMIUMS = "/usr/lib/chromium", "/opt/google/chrome", "/snap/chromium/current/usr/lib/chromium-browser"
    os.environ["VK_ICD_FILENAMES"] = os.environ["VK_DRIVER_FILES"] = os.pathsep.join(
        [
            manifest(
                "SCORIA_TEST_LAVAPIPE",
                f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json",
                "/usr/share/vulkan/icd.d/lvp_icd.json",
            ),
            manifest("SCORIA_TEST_SWIFTSHADER", *(f"{folder}/vk_swiftshader_icd.json" for folder in CHROMIUMS)),
        ]
    )


@pytest.fixture(scope="session")
def devices():
    opened = {name: scoria.Device(name, validate=True) for name in DRIVERS}
    yield opened
    for device in opened.values():
        device.close()


@pytest.fixture(autouse=True)
def device(devices):
    scoria.set_device(devices[DRIVERS[0]])
    return devices[DRIVERS[0]]


@pytest.fixture(params=DRIVERS)
def each_driver(request, devices, device):
    scoria.set_device(devices[request.param])


@pytest.fixture
def ctrl_c():
    """A shell's background job starts with SIGINT ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


class Case:
    def __init__(self, folder):
        self.folder, self.params = folder, json.loads((folder / "params.json").read_text())

    def __getitem__(self, name):
        return np.load(self.folder / f"{name}.npy")


@pytest.fixture
def golden():
    """List a family's golden cases, which lie outside the repository. CI requires them."""

    def cases(family, at_least):
        if not SHARED.is_dir() and not os.environ.get("CI"):
            pytest.skip(f"{SHARED} is absent")
        found = [Case(path.parent) for path in sorted(SHARED.glob(f"golden/{family}/*/params.json"))]
        assert len(found) >= at_least
        return found

    return cases
