"""Writes the files of written_test.go with the libraries that users write theirs with.

Run it in this folder, with h5py, hdf5plugin, tifffile, imagecodecs and libtiff's tiffcp from conda-forge.
Every array is the same (7, 9, 11) values.
"""

import subprocess
import zlib
from typing import Any

import h5py
import hdf5plugin
import numpy as np
import tifffile

SHAPE = (7, 9, 11)
VALUES = (np.arange(np.prod(SHAPE)) // 5 * 37 % 4001).reshape(SHAPE).astype("u2")
FILL = 4002
EDGES = (3, 4, 6)
FRAME = (1, *SHAPE[1:])


def add(file: h5py.File, name: str, dtype: str = "u2", **options: Any) -> None:
    file.create_dataset(name, data=VALUES.astype(dtype), **options)


def add_layouts(file: h5py.File) -> None:
    add(file, "direct/contiguous")
    add(file, "direct/contiguous-big-endian", ">f4")
    add(file, "direct/plain-chunks", ">u2", chunks=EDGES)
    add(file, "direct/gzip", chunks=FRAME, compression="gzip")
    add(file, "direct/one-chunk", chunks=SHAPE, compression="gzip")
    add(file, "direct/growing", chunks=EDGES, compression="gzip", maxshape=(None, *SHAPE[1:]))
    add(file, "direct/growing-every-way", chunks=EDGES, compression="gzip", maxshape=(None, None, None))
    add(file, "library/growing-rows", chunks=EDGES, compression="gzip", maxshape=(7, None, 11))
    add(file, "library/growing-rows-plain", chunks=EDGES, maxshape=(7, None, 11))
    add(file, "library/room-to-grow", chunks=EDGES, compression="lzf", maxshape=(9, 20, 30))


def add_filters(file: h5py.File) -> None:
    add(file, "direct/shuffle", chunks=EDGES, shuffle=True)
    add(file, "direct/shuffle-gzip-sum", ">i4", chunks=EDGES, compression="gzip", shuffle=True, fletcher32=True)
    add(file, "direct/odd-sum", chunks=(1, 9, 11), fletcher32=True)
    add(file, "direct/lzf", chunks=(1, 9, 11), compression="lzf")
    add(file, "direct/shuffle-lzf", "f8", chunks=EDGES, compression="lzf", shuffle=True)
    add(file, "direct/zstd", chunks=(7, 1, 11), shuffle=True, **hdf5plugin.Zstd())
    add(file, "library/scale-offset-lzf", chunks=SHAPE, scaleoffset=0, compression="lzf")

    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_fletcher32()
    creation.set_shuffle()
    creation.set_deflate(6)
    add(file, "direct/sum-first", "f8", chunks=EDGES, dcpl=creation)

    masked = file.create_dataset("direct/masked", SHAPE, "u2", chunks=FRAME, shuffle=True, compression="gzip")
    for index, frame in enumerate(VALUES):
        stored = frame.tobytes() if index & 1 else frame.view("u1").reshape(-1, 2).T.tobytes()
        masked.id.write_direct_chunk((index, 0, 0), stored if index & 2 else zlib.compress(stored), index & 3)

    twelve_bits = h5py.h5t.STD_U16LE.copy()
    twelve_bits.set_precision(12)
    twelve_bits.set_offset(4)
    twelve_bits.commit(file.id, b"shifted")
    shifted = file.create_dataset("library/shifted-zstd", SHAPE, file["shifted"], chunks=FRAME, **hdf5plugin.Zstd())
    shifted[...] = VALUES

    unfinished = file.create_dataset("unfinished", SHAPE, ">u2", chunks=EDGES, compression="lzf", fillvalue=FILL)
    unfinished[:3] = VALUES[:3]


def add_virtual(file: h5py.File, name: str, pieces: list[tuple[Any, str, Any]]) -> None:
    layout = h5py.VirtualLayout(SHAPE, "u2")
    for to, source, taken in pieces:
        layout[to] = h5py.VirtualSource(".", source, file[source].shape)[taken]
    file.create_virtual_dataset(name, layout, fillvalue=FILL)


def add_virtuals(file: h5py.File) -> None:
    at = np.s_
    file.create_dataset("last-frame", data=VALUES[6], compression="gzip")
    file.create_dataset("padded", data=np.pad(VALUES, 2), chunks=(4, 13, 15), compression="lzf")
    blocks = [(at[4:6], "padded", at[6:8, 2:11, 2:13]), (at[:4], "direct/zstd", at[:4]), (6, "last-frame", ...)]
    add_virtual(file, "direct/joined", blocks)
    add_virtual(file, "library/joined", [(at[:3], "direct/joined", at[:3]), (at[3:], "direct/shuffle-lzf", at[3:])])
    add_virtual(file, "library/dealt", [(at[::2], "direct/lzf", at[::2]), (at[1::2], "direct/zstd", at[1::2])])
    add_virtual(file, "half-joined", [(at[:3], "direct/lzf", at[:3])])


with h5py.File("earliest.h5", "w", libver="earliest") as earliest:
    add_layouts(earliest)
with h5py.File("v110.h5", "w", libver=("v110", "v110")) as v110:
    add_layouts(v110)
    add_filters(v110)
    add_virtuals(v110)
with h5py.File("user-block.h5", "w", libver=("v110", "v110"), userblock_size=512) as blocked:
    add(blocked, "direct/contiguous")
    add(blocked, "library/plain-chunks", chunks=EDGES)
    add(blocked, "library/lzf", chunks=EDGES, compression="lzf", fletcher32=True)
    blocked.create_dataset("unfinished", SHAPE, "u2", chunks=EDGES, compression="gzip", fillvalue=FILL)[:3] = VALUES[:3]

tifffile.imwrite("zstd.tif", VALUES, compression="zstd", predictor=True, rowsperstrip=4, byteorder=">")
tifffile.imwrite("12-bit.tif", VALUES, bitspersample=12, rowsperstrip=4)
tifffile.imwrite("14-bit.tif", VALUES, bitspersample=14)
subprocess.run(["tiffcp", "-B", "-c", "zstd", "-r", "5", "12-bit.tif", "12-bit-zstd.tif"], check=True)
subprocess.run(["tiffcp", "-c", "zstd", "-t", "-w", "16", "-l", "16", "zstd.tif", "zstd-tiles.tif"], check=True)
