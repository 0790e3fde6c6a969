package scanfile

import (
	"encoding/binary"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/rowcache"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func open(t *testing.T, path string, opts Options) *Scan {
	t.Helper()
	s, err := Open(path, opts)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// stack makes frames of 3 rows and 2 columns whose pixels are 100 frame + 10 row + column.
func stack(frames int) h5.Dataset {
	var pixels []uint16
	for i := range frames * 6 {
		pixels = append(pixels, uint16(100*(i/6)+10*(i/2%3)+i%2))
	}
	return h5.Dataset{Data: pixels, Shape: []int{frames, 3, 2}, Chunk: []int{min(frames, 2), 3, 2}}
}

// readRows returns some rows of all the frames, which hold uint16 or float32.
func readRows(t *testing.T, f *Frames, rows ...int) []float32 {
	t.Helper()
	stack := f.stack(f.indices)
	raw := make([]byte, f.Len()*len(rows)*stack.LineBytes)
	must(t, rowcache.New([]rowcache.Stack{stack}, 1<<30).Read(t.Context(), raw, 0, f.indices, rows))
	var values []float32
	for pixel := range slices.Chunk(raw, f.Type().Size()) {
		if f.Type() == arrayfile.Uint16 {
			values = append(values, float32(binary.LittleEndian.Uint16(pixel)))
		} else {
			values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(pixel)))
		}
	}
	return values
}

// wantFrames checks rows 1 and 2 of the frames.
func wantFrames(t *testing.T, f *Frames, indices ...float32) {
	t.Helper()
	var want []float32
	for _, i := range indices {
		want = append(want, 100*i+10, 100*i+11, 100*i+20, 100*i+21)
	}
	if got := readRows(t, f, 1, 2); !slices.Equal(got, want) {
		t.Errorf("got %v, want frames %v", got, indices)
	}
}

// meanRow averages one row over all the frames.
func meanRow(t *testing.T, f *Frames, y int) []float32 {
	t.Helper()
	rows, mean := readRows(t, f, y), make([]float32, f.width)
	for x := range mean {
		sum := 0.0
		for frame := range f.Len() {
			sum += float64(rows[frame*f.width+x])
		}
		mean[x] = float32(sum / float64(f.Len()))
	}
	return mean
}

func wantAngles(t *testing.T, s *Scan, unit angles.Unit, want ...float64) {
	t.Helper()
	if list, err := s.Angles(); err != nil || list.Unit != unit || !slices.Equal(list.Values, want) {
		t.Errorf("got angles %v, %v; want %v in %v", list, err, want, unit)
	}
}

func TestNXtomo(t *testing.T) {
	t.Chdir(t.TempDir())
	nan := math.NaN()
	h5.Write(t, "scan.nx", h5.Objects{
		"a/tomo/instrument/pco/data":              stack(11),
		"a/tomo/instrument/pco/image_key":         h5.Dataset{Data: []float64{2, 1, 1, 0, 0, 1, 0, 3, 0, 1, 0}},
		"a/tomo/instrument/pco/image_key_control": h5.Dataset{Data: []int8{2, 1, 1, 0, 0, 1, 0, 3, 0, 1, -1}},
		"a/tomo/sample/rotation_angle": h5.Dataset{
			Data: []float64{nan, nan, nan, 0, 1, nan, 2, 2, 3, nan, 0}, Attributes: map[string]string{"units": "degree"},
		},
		"a/tomo/data/data":      h5.SoftLink("/a/tomo/instrument/pco/data"),
		"a/tomo/data/image_key": h5.SoftLink("/a/tomo/instrument/pco/image_key"),
	})
	h5.Write(t, "master.nx", h5.Objects{"entry": h5.ExternalLink{File: "scan.nx", Path: "/a/tomo"}})
	for _, path := range []string{"scan.nx", "scan.nx::/a", "master.nx"} {
		s := open(t, path, Options{})
		if s.Format != NXtomo || s.Height != 3 || s.Width != 2 || len(s.Flats) != 3 || len(s.Warnings) != 1 {
			t.Fatalf("%s: got %+v", path, s)
		}
		wantFrames(t, s.Projections, 3, 4, 6, 8)
		wantFrames(t, s.Darks, 0)
		for i, indices := range [][]float32{{1, 2}, {5}, {9}} {
			if wantFrames(t, s.Flats[i].Frames, indices...); s.Flats[i].Position != 2*i {
				t.Errorf("flats %d are at %d, want %d", i, s.Flats[i].Position, 2*i)
			}
		}
		wantAngles(t, s, angles.Degrees, 0, 1, 2, 3)
		if stacks := s.Stacks(); len(stacks) != 1 || stacks[0].ChunkFrames != 2 || stacks[0].ChunkRows != 3 {
			t.Errorf("the stacks are %+v", stacks)
		}
	}
}

func TestNXtomoFaults(t *testing.T) {
	t.Chdir(t.TempDir())
	objects := h5.Objects{"short/sample/rotation_angle": h5.Dataset{Data: []float32{0}}, "still/sample/rotation_angle": h5.Dataset{Data: []float32{5, 5}}}
	for entry, keys := range map[string][]int32{"count": {0, 0}, "key": {0, 7, 0}, "flats": {1, 1, 1}, "short": {1, 0, 0}, "still": {1, 0, 0}, "link": {0}} {
		objects[entry+"/instrument/detector/data"], objects[entry+"/instrument/detector/image_key"] = stack(3), h5.Dataset{Data: keys}
	}
	objects["link/instrument/detector/data"] = h5.ExternalLink{File: "frames.h5", Path: "/d"}
	h5.Write(t, "a.nx", objects)
	for path, want := range map[string]string{
		"a.nx":        "it holds 6 scans; name one, as in a.nx::/count",
		"a.nx::count": "2 keys for 3 frames",
		"a.nx::key":   "frame 1 has key 7",
		"a.nx::flats": "none of the 3 frames is a projection",
		"a.nx::link":  "a link to frames.h5::/d",
		"a.nx::typo":  "nothing at /typo",
	} {
		_, err := Open(path, Options{})
		wantError(t, err, want)
	}
	for path, want := range map[string]string{"a.nx::short": "1 angles, but there are 2 projections among 3 frames", "a.nx::still": "all 2 angles are 5"} {
		_, err := open(t, path, Options{}).Angles()
		wantError(t, err, want)
	}
}

func TestDataExchange(t *testing.T) {
	t.Chdir(t.TempDir())
	var sinograms []uint16
	for i := range 18 {
		sinograms = append(sinograms, uint16(10*(i/6)+100*(i/2%3)+i%2))
	}
	byRow := h5.Dataset{Data: sinograms, Shape: []int{3, 3, 2}, Chunk: []int{2, 3, 2}, Attributes: map[string]string{"axes": "y:theta:x"}}
	for _, data := range []h5.Dataset{stack(3), byRow} {
		h5.Write(t, "a.h5", h5.Objects{
			"exchange/data": data, "exchange/data_white": stack(5),
			"exchange/data_dark": h5.Dataset{Data: []uint16{}, Shape: []int{0, 3, 2}},
			"exchange/theta":     h5.Dataset{Data: []float32{0, 60, 120}},
		})
		s := open(t, "a.h5", Options{})
		if s.Format != DataExchange || s.Darks != nil || len(s.Flats) != 1 {
			t.Fatalf("got %+v", s)
		}
		wantFrames(t, s.Projections, 0, 1, 2)
		wantFrames(t, s.Flats[0].Frames, 0, 1, 2, 3, 4)
		wantAngles(t, s, angles.Auto, 0, 60, 120)
		must(t, s.Close())
	}
	if s := open(t, "a.h5::/exchange/data", Options{}); s.Format != Stack || s.Flats != nil {
		t.Errorf("a named dataset gave %+v", s)
	}
}

func TestPlainArrays(t *testing.T) {
	t.Chdir(t.TempDir())
	pixels := stack(4).Data.([]uint16)
	must(t, arrayfile.Write("stack.tif", pixels, []int{4, 3, 2}, arrayfile.CreateOptions{}))
	must(t, arrayfile.Write("image.npy", pixels[:6], []int{3, 2}, arrayfile.CreateOptions{}))
	must(t, arrayfile.Write("row.npy", pixels[:2], []int{2}, arrayfile.CreateOptions{}))

	s := open(t, "stack.tif", Options{Flats: "image.npy", Darks: "stack.tif"})
	wantFrames(t, s.Projections, 0, 1, 2, 3)
	wantFrames(t, s.Flats[0].Frames, 0)
	wantFrames(t, s.Darks, 0, 1, 2, 3)
	if _, err := s.Angles(); !errors.Is(err, ErrNoAngles) {
		t.Errorf("got %v, want ErrNoAngles", err)
	}

	s = open(t, "image.npy", Options{Flats: "row.npy", Darks: "image.npy"})
	got := readRows(t, s.Projections, 0)[2:]
	if s.Format != Sinogram || s.Height != 1 || s.Flats[0].Len() != 1 || s.Darks.Len() != 3 || !slices.Equal(got, []float32{10, 11, 20, 21}) {
		t.Errorf("got %+v, %v", s, got)
	}

	_, err := Open("stack.tif", Options{Flats: "row.npy"})
	wantError(t, err, "shape (2,) does not match the projections, which have 3 rows of 2 columns")
	_, err = Open("row.npy", Options{})
	wantError(t, err, "shape (2,) is not a scan")
}

func TestMeasuredScans(t *testing.T) {
	dir := shareddata.Dir(t, "data/tomo")
	row := func(s *Scan, y int) (projections, flat, dark []float32) {
		return readRows(t, s.Projections, y), meanRow(t, s.Flats[0].Frames, y), meanRow(t, s.Darks, y)
	}

	projections, flat, dark := row(open(t, filepath.Join(dir, "tooth.h5"), Options{}), 0)
	for _, name := range []string{"tooth_row0_repacked.npy", "tooth_row0_repacked.edf"} {
		sinogram, _, err := arrayfile.ReadFile[float64](filepath.Join(dir, name))
		must(t, err)
		for i, v := range projections {
			x := i % len(flat)
			if got := -math.Log(float64((v - dark[x]) / (flat[x] - dark[x]))); math.Abs(got-sinogram[i]) > 1e-5 {
				t.Fatalf("tooth.h5 gives %v at %d, but %s has %v", got, i, name, sinogram[i])
			}
		}
	}

	pin := filepath.Join(dir, "pin_tiff_stack")
	nx := open(t, filepath.Join(dir, "pin_repacked.nx"), Options{})
	tiffs := open(t, filepath.Join(pin, "tiffs"), Options{Flats: filepath.Join(pin, "flat_00001.tiff"), Darks: filepath.Join(pin, "dark_*")})
	fromNX, _, _ := row(nx, 6)
	if fromTIFF, _, _ := row(tiffs, 90); !slices.Equal(fromNX, fromTIFF) {
		t.Error("the pin differs between NXtomo and TIFF")
	}
	list, err := angles.Read(filepath.Join(pin, "angles.txt"), angles.Selection{})
	must(t, err)
	wantAngles(t, nx, angles.Degrees, list.Values[10:101]...)
}
