"""Opens the OME-Zarr stores of `scoria recon` with zarr-python and ome-zarr. usage: check_zarr.py SCORIA"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader


def halve(volume: Any) -> Any:
    """The mean of each 2x2x2 block, or of as much of it as there is."""
    padded = np.pad(volume.astype(np.float64), [(0, n % 2) for n in volume.shape], mode="edge")
    z, y, x = (n // 2 for n in padded.shape)
    mean = padded.reshape(z, 2, y, 2, x, 2).mean(axis=(1, 3, 5))
    return (mean if volume.dtype.kind == "f" else np.floor(mean + 0.5)).astype(volume.dtype)


def check(scoria: str, folder: Path, dtype: str, shape: str) -> None:
    store, plain = folder / f"{dtype}.zarr", folder / f"{dtype}.npy"
    recon = [scoria, "recon", str(folder / "scan.npy"), "--no-log", "--axis", "20", "--no-circle"]
    recon += ["--pixel-size", "0.65um", "--dtype", dtype, "--slice-shape", shape]
    subprocess.run([*recon, "-o", str(plain)], check=True)
    for shard in ("1/2", "0/2"):
        subprocess.run([*recon, "-o", str(store), "--shard", shard], check=True)

    image = next(iter(Reader(parse_url(str(store)))()))
    group = zarr.open_group(str(store), mode="r")
    assert len(image.data) >= 2, image.data
    assert [axis["unit"] for axis in image.metadata["axes"]] == ["micrometer"] * 3
    want = np.load(plain)
    for level, array in enumerate(image.data):
        got = np.asarray(array)
        assert got.dtype == dtype, got.dtype
        np.testing.assert_allclose(got, want, rtol=1e-6, atol=1e-12)
        np.testing.assert_array_equal(group[str(level)][:], got)
        scale = image.metadata["coordinateTransformations"][level][0]["scale"]
        np.testing.assert_allclose(max(scale), 0.65 * 2**level)  # an axis stops halving at one voxel
        want = halve(got)
    print(f"{dtype}: {len(image.data)} levels are right")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "scan.npy", np.random.default_rng(1).random((24, 5, 41), dtype=np.float32))
        # The long sides take several chunks, at two levels.
        for dtype, shape in (("float32", "37x2101"), ("uint16", "2051x35"), ("uint8", "41x41")):
            check(sys.argv[1], folder, dtype, shape)


if __name__ == "__main__":
    main()
