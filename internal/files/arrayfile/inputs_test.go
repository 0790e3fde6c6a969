package arrayfile

import (
	"errors"
	"os"
	"testing"

	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/libhdf5"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

// writeRawStored writes an HDF5 file whose dataset keeps its values in a plain file.
func writeRawStored(name, raw string) error {
	return libhdf5.Do(func(h *libhdf5.Scope) {
		const defaults = libhdf5.Default
		creation := h.Open("H5Pcreate", h.Global("H5P_CLS_DATASET_CREATE_ID_g"))
		h.Call("H5Pset_external", creation, raw, 0, 4)
		file, space := h.Open("H5Fcreate", name, libhdf5.Truncate, defaults, defaults), h.Open("H5Screate_simple", 1, []int{4}, nil)
		h.Open("H5Dcreate2", file, "data", h.Global("H5T_STD_U8LE_g"), space, defaults, creation, defaults)
	})
}

func TestAnOutputIsNoFileThatAnInputIsReadFrom(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.Mkdir("scan", 0o777), os.Mkdir("frames", 0o777), writeRawStored("stored.h5", "raw.npy"))
	for _, name := range []string{"a.npy", "b.npy", "raw.npy", "frames/p_1.tif", "frames/q_1.tif", "frames/notes.png"} {
		err = errors.Join(err, os.WriteFile(name, []byte("1234"), 0o666))
	}
	err = errors.Join(err, os.Link("a.npy", "hard.npy"), os.Symlink("a.npy", "soft.npy"), os.Symlink("frames", "linked"),
		os.Symlink("../b.npy", "frames/p_2.tif"))
	if err != nil {
		t.Fatal(err)
	}

	frame := h5.Objects{"/group/data": h5.Dataset{Data: []uint16{1, 2}, Shape: []int{1, 1, 2}}}
	for _, name := range []string{"end", "source", "block0", "block1", "unrelated"} {
		h5.Write(t, "scan/"+name+".h5", frame)
	}
	to := func(file, path string) h5.ExternalLink { return h5.ExternalLink{File: file, Path: path} }
	joined := func(source h5.ExternalLink) h5.Virtual {
		return h5.Virtual{Sources: []h5.ExternalLink{source}, SourceShape: []int{1, 1, 2}}
	}
	h5.Write(t, "scan/relay.h5", h5.Objects{"/on": to("end.h5", "/group")})
	h5.Write(t, "scan/inner.h5", h5.Objects{"/data": joined(to("source.h5", "/group/data"))})
	h5.Write(t, "scan/master.h5", h5.Objects{
		"/linked/data":  h5.SoftLink("/elsewhere/data"),
		"/elsewhere":    to("relay.h5", "/on"),
		"/virtual/data": joined(to("inner.h5", "/data")),
		"/numbered":     h5.Interleaved{Sources: []h5.ExternalLink{to("block%b.h5", "/group/data")}, FrameShape: []int{1, 2}},
		"/broken":       to("absent.h5", "/"),
		"/loop":         h5.SoftLink("/loop/deeper"),
	})

	for _, c := range []struct {
		input          string
		taken, allowed []string
	}{
		{"a.npy", []string{"a.npy", "./a.npy", "frames/../a.npy", "hard.npy", "soft.npy"}, []string{"b.npy", "new.npy"}},
		{"soft.npy", []string{"a.npy", "hard.npy"}, nil},
		{"frames", []string{"frames/", "linked", "linked/q_1.tif", "b.npy"}, []string{"frames/notes.png", "frames/new.npy"}},
		{"linked/p_*.tif", []string{"frames/p_1.tif", "b.npy"}, []string{"frames/q_1.tif"}},
		{"scan/master.h5::/linked/data", []string{"scan/master.h5", "scan/relay.h5", "scan/end.h5"}, []string{"scan/inner.h5"}},
		{"scan/master.h5::/virtual", []string{"scan/inner.h5", "scan/source.h5"}, []string{"scan/end.h5"}},
		{"scan/master.h5", []string{"scan/relay.h5", "scan/end.h5", "scan/source.h5", "scan/block1.h5"}, []string{"scan/unrelated.h5"}},
		{"stored.h5", []string{"raw.npy"}, nil},
		{"absent.npy", nil, []string{"absent.npy", "a.npy"}},
	} {
		for _, output := range c.taken {
			if err := CheckInputs([]string{"", c.input}, "", output); !errors.Is(err, atomicfile.ErrIsInput) {
				t.Errorf("from %s to %s: %v", c.input, output, err)
			}
		}
		if err := CheckInputs([]string{"", c.input}, append(c.allowed, "")...); err != nil {
			t.Errorf("from %s: %v", c.input, err)
		}
	}
}
