import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import scoria

ROOT = Path(__file__).resolve().parents[2]


def run_python(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_installed_wheel_is_under_test():
    assert ROOT not in Path(scoria.__file__).parents


def test_it_works_without_pytorch():
    program = "import sys; sys.modules['torch'] = None; import scoria; print(scoria.FFT(2, 'f4').fft([1, 2]).real)"
    assert run_python(program) == "[ 3. -1.]\n"


def test_the_manual_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["volume"].shape == (4, 128, 128)


def test_a_fork_after_use_is_an_error():
    plan = scoria.FFT(2, np.float32)
    loader = torch.utils.data.DataLoader(
        [[1, 2]], num_workers=1, collate_fn=lambda batch: plan.fft(batch[0]), timeout=60, multiprocessing_context="fork"
    )
    with pytest.raises(scoria.ForkError, match="spawn"):
        next(iter(loader))
    assert plan.fft([1, 2]).tolist() == [3, -1]


def test_a_fork_before_use_is_harmless():
    program = """
import multiprocessing, scoria
child = multiprocessing.get_context("fork").Process(target=lambda: print(scoria.FFT(1, "f4").fft([5]).real))
child.start()
child.join()
"""
    assert run_python(program) == "[5.]\n"


def test_one_plan_from_many_threads():
    stack, plan = np.random.default_rng(0).random((16, 20, 32)), scoria.Backprojection((20, 32))
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(plan, stack)), plan(stack))


def test_memory_goes_with_its_plan_and_plans_with_their_device(device):
    with scoria.Device(device.info.index, cache_bytes=0) as own:
        scoria.FFT(1000, np.complex64, device=own).fft(np.ones(1000))
        assert own.memory_usage().used_bytes == 0
        plan = scoria.FFT(8, np.complex64, device=own)
    with pytest.raises(scoria.Error, match="closed"):
        plan.fft(np.ones(8))


def test_validation_needs_its_layer(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VK_LAYER_PATH", str(tmp_path))
    scoria.Device().close()
    with pytest.raises(scoria.Error, match=r"(?i)layer"):
        scoria.Device(validate=True)


def test_two_llvms_from_conda_get_a_warning(tmp_path: Path) -> None:
    # Mapping a file is all that loading it would show.
    program = "import mmap, warnings, scoria; warnings.simplefilter('error'); kept = []\n"
    for name in "libLLVM.so.19.1", "libLLVM-23.so":
        (tmp_path / name / "conda-meta").mkdir(parents=True)
        library = tmp_path / name / "lib" / name
        library.parent.mkdir()
        library.write_bytes(b"0")
        program += f"with open({str(library)!r}, 'r+b') as file: kept.append(mmap.mmap(file.fileno(), 0))\n"
    program += "try: scoria.Device('llvmpipe')\nexcept RuntimeWarning as warning: print(warning)"
    assert "SILX_OPENCL=0" in run_python(program)
