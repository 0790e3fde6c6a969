package arrayfile

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/libhdf5"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

// writeLinkedFiles makes scan/master.h5, whose every name leads to 0, 1, 2...
func writeLinkedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("scan", 0o777))
	values, half := ramp[uint16](6*7*9), []int{3, 7, 9}
	h5.Write(t, "scan/0.h5", h5.Objects{"d": h5.Dataset{Data: values[:189], Shape: half, Chunk: []int{1, 7, 9}}})
	h5.Write(t, "scan/1.h5", h5.Objects{"d": h5.Dataset{Data: values[189:], Shape: half}})
	h5.Write(t, "scan/master.h5", h5.Objects{
		"plain":    h5.Dataset{Data: ramp[float64](378), Shape: []int{6, 7, 9}, BigEndian: true, Attributes: map[string]string{"units": "mm"}},
		"chunked":  h5.Dataset{Data: values, Shape: []int{6, 7, 9}, Chunk: []int{2, 3, 4}},
		"virtual":  h5.Virtual{Sources: []h5.ExternalLink{{File: "0.h5", Path: "d"}, {File: "/moved/1.h5", Path: "/d"}}, SourceShape: half},
		"external": h5.ExternalLink{File: "0.h5", Path: "/d"},
		"g/soft":   h5.SoftLink("/external"),
	})
}

func TestHDF5(t *testing.T) {
	writeLinkedFiles(t)
	for name, chunk := range map[string][]int{"/plain": nil, "chunked": {2, 3, 4}, "virtual": {1, 7, 9}, "external": {1, 7, 9}, "g/": {1, 7, 9}} {
		a := open(t, "scan/master.h5::"+name)
		if checkBoxes[float32](t, a); !slices.Equal(a.Chunk(), chunk) || a.Warnings() != nil {
			t.Errorf("%s: chunk %v, want %v; warnings %q", name, a.Chunk(), chunk, a.Warnings())
		}
	}
	a := open(t, "scan/master.h5::plain")
	if a.Unit() != "mm" {
		t.Errorf("unit %q, want mm", a.Unit())
	}
	must(t, a.Close())
	_, err := Read[float32](a)
	wantError(t, err, "closed")
}

func TestHDF5FromManyGoroutines(t *testing.T) {
	writeLinkedFiles(t)
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			wantArray(t, "scan/master.h5::virtual", ramp[float32](378), 6, 7, 9)
			_, err := Open("scan/master.h5::absent")
			wantError(t, err, "nothing at /absent; its arrays are /chunked (6, 7, 9)")
		})
	}
	readers.Wait()
	must(t, libhdf5.Do(func(h *libhdf5.Scope) {
		const anyFile, filesDatasetsGroups = 0x1f, 0x7
		if n := h.Size("H5Fget_obj_count", anyFile, filesDatasetsGroups); n != 0 {
			t.Errorf("%d HDF5 objects are still open", n)
		}
	}))
}

func TestHDF5MissingSources(t *testing.T) {
	writeLinkedFiles(t)
	refuse := func(name, want string) {
		t.Helper()
		_, err := Open("scan/master.h5::" + name)
		wantError(t, err, want)
	}
	h5.Write(t, "scan/0.h5", h5.Objects{"d": h5.Dataset{Data: ramp[uint16](126), Shape: []int{2, 7, 9}}})
	refuse("virtual", "its shape is (2, 7, 9), but 189 values are taken")
	h5.Write(t, "scan/0.h5", nil)
	refuse("virtual", "source 0.h5::d cannot be read: the file has nothing at /d")
	must(t, os.Remove("scan/0.h5"))
	refuse("virtual", "there is no file scan/0.h5")
	refuse("g/soft", "/external is a link to 0.h5::/d")
}

func TestHDF5SourcesThatGrow(t *testing.T) {
	t.Chdir(t.TempDir())
	source := func(name string, values ...uint16) {
		h5.Write(t, name, h5.Objects{"d": h5.Dataset{Data: values, Shape: []int{len(values) / 2, 2}}})
	}
	h5.Write(t, "v.h5", h5.Objects{
		"turns":    h5.Interleaved{Sources: []h5.ExternalLink{{File: "even.h5", Path: "d"}, {File: "odd.h5", Path: "d"}}, FrameShape: []int{2}},
		"numbered": h5.Interleaved{Sources: []h5.ExternalLink{{File: "f%b.h5", Path: "d"}}, FrameShape: []int{2}},
	})
	source("even.h5", 0, 1, 4, 5, 8, 9)
	source("odd.h5", 2, 3, 6, 7)
	wantArray(t, "v.h5::turns", ramp[uint16](10), 5, 2)
	source("odd.h5", 2, 3)
	_, err := Open("v.h5::turns")
	wantError(t, err, "source odd.h5::d cannot be read: it is too short")

	source("f0.h5", 0, 1)
	source("f1.h5", 2, 3)
	source("f2.h5", 4, 5)
	wantArray(t, "v.h5::numbered", ramp[uint16](6), 3, 2)
	h5.Write(t, "f1.h5", h5.Objects{"d": h5.Dataset{Data: []uint16{}, Shape: []int{1, 2}}})
	_, _, err = ReadFile[uint16]("v.h5::numbered")
	wantError(t, err, "never written")
	must(t, os.Remove("f1.h5"))
	_, err = Open("v.h5::numbered")
	wantError(t, err, "f1.h5::d is missing")
}

func TestLinksThatLeadNowhere(t *testing.T) {
	writeLinkedFiles(t)
	h5.Write(t, "scan/0.h5", nil)
	_, err := Open("scan/master.h5::external")
	wantError(t, err, "a link to 0.h5::/d, but the file has nothing at /d")
	must(t, os.Remove("scan/0.h5"))
	_, err = Open("scan/master.h5::external")
	wantError(t, err, "but there is no file scan/0.h5; put it there, or set HDF5_EXT_PREFIX")
	must(t, os.Symlink("gone.h5", "link.h5"))
	_, err = Open("link.h5")
	wantError(t, err, "symbolic link to gone.h5")
}

func TestHDF5Faults(t *testing.T) {
	t.Chdir(t.TempDir())
	h5.Write(t, "a.h5", h5.Objects{
		"packed":    h5.Dataset{Data: []uint16{}, Shape: []int{4}, Chunk: []int{2}, Filter: 511},
		"unwritten": h5.Dataset{Data: []uint16{}, Shape: []int{4}, Chunk: []int{2}},
		"vast":      h5.Dataset{Data: []float32{}, Shape: []int{1 << 20, 1 << 20}, Chunk: []int{1, 1 << 10}},
		"loop":      h5.Virtual{Sources: []h5.ExternalLink{{File: ".", Path: "loop"}}, SourceShape: []int{2}},
		"g/up":      h5.SoftLink("/"),
	})
	file, err := os.ReadFile("a.h5")
	must(t, err)
	must(t, os.WriteFile("cut.h5", file[:len(file)-1], 0o666))
	for name, want := range map[string]string{
		"a.h5":         "it holds 4 arrays; name one, as in a.h5::/loop",
		"a.h5::packed": "filter (number 511)",
		"a.h5::loop":   "form a loop",
		"a.h5::vast":   "needs 4096.0 GiB",
		"cut.h5":       "truncated",
	} {
		a, err := Open(name)
		if err == nil {
			_, err = Read[float32](a)
			a.Close()
		}
		wantError(t, err, want)
	}
	if warnings := open(t, "a.h5::unwritten").Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "2 of its 2 chunks") {
		t.Errorf("warned %q", warnings)
	}
}

func TestWriteHDF5(t *testing.T) {
	t.Chdir(t.TempDir())
	opts := CreateOptions{Force: true, Metadata: Metadata{"units": "007 µm", "axis": 295.5, "rows": []int{1, 2}, "more": Metadata{"a": true}}}
	for stored := Int8; stored <= Complex128; stored++ {
		for _, shape := range [][]int{{}, {0, 2}, {2, 3}} {
			data := ramp[uint8](storage.Len(shape) * stored.Size())
			must(t, WriteRaw("a.h5", data, stored, shape, opts))
			a := open(t, "a.h5::/entry/data/data")
			if got, err := ReadRaw(a); err != nil || !bytes.Equal(got, data) || a.Type() != stored || !slices.Equal(a.Shape(), shape) || a.Unit() != "007 µm" {
				t.Errorf("%v %v: got %v %v %x in %q, %v", stored, shape, a.Type(), a.Shape(), got, a.Unit(), err)
			}
		}
	}
	must(t, libhdf5.Do(func(h *libhdf5.Scope) {
		file, axis := h.Open("H5Fopen", "a.h5", libhdf5.ReadOnly, libhdf5.Default), 0.0
		h.Open("H5Aopen_by_name", file, "entry/data", "signal", libhdf5.Default, libhdf5.Default)
		attribute := h.Open("H5Aopen_by_name", file, "entry/data/data", "axis", libhdf5.Default, libhdf5.Default)
		if h.Call("H5Aread", attribute, h.Global("H5T_IEEE_F64LE_g"), &axis); axis != 295.5 {
			t.Errorf("the axis attribute is %v", axis)
		}
	}))
	wantError(t, CheckOutput("b.h5::/data", false), "leave out")
}
