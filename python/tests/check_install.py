"""Installs Scoria as users do, and reconstructs outside the checkout. `make test-install` runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

PROGRAM = """
import sys, numpy as np, scoria
assert scoria.__file__.startswith(sys.prefix), scoria.__file__
disc = 2 * np.sqrt(np.maximum(100 - (np.arange(32) - 15.5) ** 2, 0))
np.save("disc.npy", np.tile(disc, (40, 1)))
print(scoria.recon("disc.npy", axis=15.5, no_log=True).volume[12:20, 12:20].mean().round(1))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_gives_the_package_and_the_command(source, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The system's NumPy and hatchling serve, so that no index is needed.
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/scoria"
    wanted = f"git+{ROOT.as_uri()}" if source == "git" else next(ROOT.glob("dist/scoria-*.whl"))
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", wanted)
    assert run(python, "-c", PROGRAM) == "1.0\n"
    run(command, "recon", "disc.npy", "-o", "slice.npy", "--axis", "15.5", "--no-log")
    assert (tmp_path / "slice.npy").exists()
