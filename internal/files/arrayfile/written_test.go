package arrayfile

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/scoria/scoria/internal/files/libhdf5"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

// These tests read what h5py, tifffile and libtiff wrote for testdata/make.py.

func writtenValue(frame, row, column int) float32 {
	return float32(((frame*9+row)*11 + column) / 5 * 37 % 4001)
}

// checkWritten compares the whole array, and boxes of it, with want.
func checkWritten(t *testing.T, a *Array, want func(frame, row, column int) float32) {
	t.Helper()
	defer func(n int) { pieceLen = n }(pieceLen)
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 30 {
		start, count := []int{0, 0, 0}, []int{7, 9, 11}
		for axis, size := range count {
			if trial > 0 && random.IntN(2) == 0 {
				start[axis] = random.IntN(size)
				count[axis] = 1 + random.IntN(size-start[axis])
			}
		}
		pieceLen = 1 << random.IntN(14)
		got := make([]float32, count[0]*count[1]*count[2])
		must(t, ReadBox(a, got, start, count))
		for i, value := range got {
			frame, row, column := start[0]+i/count[2]/count[1], start[1]+i/count[2]%count[1], start[2]+i%count[2]
			if value != want(frame, row, column) {
				t.Fatalf("%v from %v: (%d, %d, %d) is %v, want %v", count, start, frame, row, column, value, want(frame, row, column))
			}
		}
	}
}

func TestHDF5FromH5py(t *testing.T) {
	for _, file := range []string{"earliest.h5", "v110.h5", "user-block.h5"} {
		for _, group := range []string{"/direct", "/library"} {
			entries, err := ListHDF5("testdata/"+file, group)
			if err != nil || len(entries) == 0 {
				t.Fatalf("%s has %d datasets in %s: %v", file, len(entries), group, err)
			}
			for _, entry := range entries {
				t.Run(file+entry.Path, func(t *testing.T) {
					a := open(t, "testdata/"+file+"::"+entry.Path)
					checkWritten(t, a, writtenValue)
					if group == "/direct" {
						checkReadsOutsideTheLock(t, a)
					}
				})
			}
		}
	}
}

// checkReadsOutsideTheLock reads an array, whose chunks have been found already, while libhdf5 is busy.
func checkReadsOutsideTheLock(t *testing.T, a *Array) {
	t.Helper()
	done := make(chan error, 1)
	must(t, libhdf5.Do(func(h *libhdf5.Scope) {
		go func() {
			_, err := ReadRaw(a)
			done <- err
		}()
		select {
		case err := <-done:
			h.Fail(err)
		case <-time.After(time.Minute):
			t.Error("the read waited for libhdf5")
		}
	}))
}

func TestUnwrittenHDF5ValuesAreTheFillValue(t *testing.T) {
	for _, name := range []string{"v110.h5::unfinished", "user-block.h5::unfinished", "v110.h5::half-joined"} {
		checkWritten(t, open(t, "testdata/"+name), func(frame, row, column int) float32 {
			if frame >= 3 {
				return 4002
			}
			return writtenValue(frame, row, column)
		})
	}
}

func TestTIFFFromTifffileAndLibtiff(t *testing.T) {
	for _, name := range []string{"zstd", "zstd-tiles", "12-bit", "12-bit-zstd", "14-bit"} {
		t.Run(name, func(t *testing.T) {
			a := open(t, "testdata/"+name+".tif")
			if checkWritten(t, a, writtenValue); a.Type() != Uint16 {
				t.Errorf("its type is %v", a.Type())
			}
		})
	}
}

// firstChunk returns where the chunk at the origin is in a file.
func firstChunk(t *testing.T, file, name string) (offset, size int) {
	t.Helper()
	must(t, libhdf5.Do(func(h *libhdf5.Scope) {
		dataset := h.Open("H5Dopen2", h.Open("H5Fopen", file, libhdf5.ReadOnly, libhdf5.Default), name, libhdf5.Default)
		h.Call("H5Dget_chunk_info_by_coord", dataset, []int{0, 0, 0}, new(uint32), &offset, &size)
	}))
	return offset, size
}

func TestDamagedChunks(t *testing.T) {
	file, err := os.ReadFile("testdata/v110.h5")
	must(t, err)
	// With a checksum, damage anywhere is seen. Without one, it is seen where it breaks the stream.
	for name, checked := range map[string]bool{"gzip": true, "odd-sum": true, "shuffle-gzip-sum": true, "lzf": false, "zstd": false} {
		offset, size := firstChunk(t, "testdata/v110.h5", "direct/"+name)
		path, refused := tempFile(t, file), 0
		a := open(t, path+"::direct/"+name)
		want, err := ReadRaw(a)
		must(t, err)
		damaged, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		for at := offset; at < offset+size; at++ {
			_, err = damaged.WriteAt([]byte{file[at] ^ 0x55}, int64(at))
			must(t, err)
			if got, err := ReadRaw(a); err != nil {
				wantError(t, err, "the chunk at (0, 0, 0): the file is damaged")
				refused++
			} else if checked && !bytes.Equal(got, want) {
				t.Errorf("%s: damage to byte %d of the chunk went unnoticed", name, at-offset)
			}
			_, err = damaged.WriteAt(file[at:at+1], int64(at))
			must(t, err)
		}
		if must(t, damaged.Close()); refused == 0 {
			t.Errorf("%s: no damage was noticed", name)
		}
	}
}

func TestChunkLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.h5")
	shape := []int{2, 1 << 15, 1 << 15}
	h5.Write(t, path, h5.Objects{
		"over":    h5.Dataset{Data: []uint16{}, Shape: shape, Chunk: []int{1, 1 << 15, 1<<14 + 1}},
		"within":  h5.Dataset{Data: []uint16{}, Shape: shape, Chunk: []int{1, 1 << 15, 1 << 14}},
		"virtual": h5.Virtual{Sources: []h5.ExternalLink{{File: ".", Path: "over"}}, SourceShape: shape},
	})
	open(t, path+"::within")
	for _, name := range []string{"over", "virtual"} {
		_, err := Open(path + "::" + name)
		wantError(t, err, "chunks of (1, 32768, 16385) values of 2 bytes, over the limit of 1 GiB")
	}
}

// More chunks than are worth locating one by one are fetched by libhdf5.
func TestManySmallChunks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.h5")
	h5.Write(t, path, h5.Objects{"d": h5.Dataset{Data: ramp[uint16](30 * 20 * 7), Shape: []int{30, 20, 7}, Chunk: []int{1, 2, 4}}})
	checkBoxes[uint16](t, open(t, path))
}

func TestEdgeChunksThatWereNotFiltered(t *testing.T) {
	const unfilteredEdges = 2
	path, shape := filepath.Join(t.TempDir(), "a.h5"), []int{5, 7}
	must(t, libhdf5.Do(func(h *libhdf5.Scope) {
		creation := h.Open("H5Pcreate", h.Global("H5P_CLS_DATASET_CREATE_ID_g"))
		h.Call("H5Pset_chunk", creation, 2, []int{2, 3})
		h.Call("H5Pset_deflate", creation, 1)
		h.Call("H5Pset_chunk_opts", creation, unfilteredEdges)
		file, u16 := h.Open("H5Fcreate", path, libhdf5.Truncate, 0, 0), h.Global("H5T_STD_U16LE_g")
		dataset := h.Open("H5Dcreate2", file, "d", u16, h.Open("H5Screate_simple", 2, shape, nil), 0, creation, 0)
		h.Call("H5Dwrite", dataset, u16, 0, 0, 0, ramp[uint16](35))
	}))
	checkBoxes[uint16](t, open(t, path))
}
