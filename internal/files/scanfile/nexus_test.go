package scanfile

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/scoria/scoria/internal/files/angles"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

const detector = "entry/instrument/detector/"

// writeNXtomo makes a scan of a dark, two flats, three projections and a flat, with some objects added or replaced.
func writeNXtomo(t *testing.T, changes h5.Objects) string {
	t.Helper()
	t.Chdir(t.TempDir())
	objects := h5.Objects{detector + "data": stack(7), detector + "image_key": h5.Dataset{Data: []int32{2, 1, 1, 0, 0, 0, 1}}}
	maps.Copy(objects, changes)
	h5.Write(t, "scan.nx", objects)
	return "scan.nx"
}

func TestListsThatWereNeverWrittenAreRefused(t *testing.T) {
	keys := h5.Dataset{Data: []int32{2, 1, 1, 0, 0, 0}, Shape: []int{7}, Chunk: []int{2}}
	for _, name := range []string{"image_key", "image_key_control"} {
		_, err := Open(writeNXtomo(t, h5.Objects{detector + name: keys}), Options{})
		wantError(t, err, name+", 1 of its 4 chunks were never written")
	}
	short := h5.Dataset{Data: []float64{1, 1, 1, 1, 60}, Shape: []int{7}, Chunk: []int{1}}
	s := open(t, writeNXtomo(t, h5.Objects{"entry/sample/rotation_angle": short, "entry/control/data": short}), Options{})
	_, err := s.Angles()
	wantError(t, err, "rotation_angle, 2 of its 7 chunks were never written")
	_, err = s.Monitor()
	wantError(t, err, "never written")
}

func TestBrokenLinksAreNamed(t *testing.T) {
	gone := h5.ExternalLink{File: "gone.h5", Path: "/d"}
	_, err := Open(writeNXtomo(t, h5.Objects{
		detector + "data":      gone,
		"entry/data/data":      h5.SoftLink("/" + detector + "data"),
		"entry/data/image_key": h5.SoftLink("/" + detector + "image_key"),
	}), Options{})
	wantError(t, err, "there is no file gone.h5")

	_, err = open(t, writeNXtomo(t, h5.Objects{"entry/sample": gone}), Options{}).Angles()
	wantError(t, err, "/entry/sample is a link to gone.h5")

	// A broken second name for a part does no harm.
	s := open(t, writeNXtomo(t, h5.Objects{"entry/data/data": gone, "entry/data/image_key": gone}), Options{})
	wantFrames(t, s.Projections, 3, 4, 5)

	h5.Write(t, "bare.nx", h5.Objects{"entry/instrument": gone, "entry/sample/rotation_angle": h5.Dataset{Data: []float32{0, 1}}})
	_, err = Open("bare.nx", Options{})
	wantError(t, err, "/entry/instrument is a link to gone.h5")
}

func TestFlips(t *testing.T) {
	yes, no := h5.Dataset{Data: []int8{1}}, h5.Dataset{Data: []int8{0}}
	turn := func(angle float64, unit string, vector ...float64) h5.Dataset {
		return h5.Dataset{
			Data: []float64{angle}, Numbers: map[string][]float64{"vector": vector},
			Attributes: map[string]string{"transformation_type": "rotation", "units": unit},
		}
	}
	const turns = detector + "transformations/"
	aboutX, aboutY, aboutZ := turn(180, "degree", 1, 0, 0), turn(-math.Pi, "rad", 0, 1, 0), turn(180, "degree", 0, 0, 1)
	for name, c := range map[string]struct {
		objects h5.Objects
		want    Flips
	}{
		"none":              {nil, Flips{}},
		"x":                 {h5.Objects{detector + "x_flipped": yes, detector + "y_flipped": no}, Flips{LeftRight: true}},
		"y":                 {h5.Objects{detector + "y_flipped": yes}, Flips{UpDown: true}},
		"as text":           {h5.Objects{detector + "x_flipped": h5.Text("False"), detector + "y_flipped": h5.Text("True")}, Flips{UpDown: true}},
		"said twice":        {h5.Objects{detector + "x_flipped": yes, turns + "ry": aboutY}, Flips{LeftRight: true}},
		"about y":           {h5.Objects{turns + "ry": aboutY, turns + "rx": turn(0, "degree", 1, 0, 0)}, Flips{LeftRight: true}},
		"about x":           {h5.Objects{turns + "rx": aboutX}, Flips{UpDown: true}},
		"about the beam":    {h5.Objects{turns + "rz": aboutZ}, Flips{true, true}},
		"two half turns":    {h5.Objects{turns + "rz": aboutZ, turns + "rx": aboutX}, Flips{LeftRight: true}},
		"ESRF by version":   {h5.Objects{turns + "rz": aboutZ, "entry": h5.Group{"version": "1.3"}}, Flips{LeftRight: true}},
		"ESRF by attribute": {h5.Objects{turns + "ry": aboutY, "entry": h5.Group{"NeXus_Coordinate_System": "ESRF"}}, Flips{UpDown: true}},
	} {
		if got := open(t, writeNXtomo(t, c.objects), Options{}).Flips; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestFlipsOfADetectorThatHoldsNoFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	h5.Write(t, "a.nx", h5.Objects{
		"entry/data/data": stack(2), "entry/data/image_key": h5.Dataset{Data: []int8{0, 0}},
		detector + "x_flipped": h5.Dataset{Data: []int8{1}},
	})
	if got := open(t, "a.nx", Options{}).Flips; got != (Flips{LeftRight: true}) {
		t.Errorf("got %+v", got)
	}
}

func TestMonitor(t *testing.T) {
	read := func(values ...float64) (Monitor, error) {
		return open(t, writeNXtomo(t, h5.Objects{"entry/control/data": h5.Dataset{Data: values}}), Options{}).Monitor()
	}
	if got, err := read(0, 10, 8, 7, 6, 5, 4); err != nil || !reflect.DeepEqual(got, Monitor{[]float64{7, 6, 5}, []float64{10, 8, 4}}) {
		t.Errorf("a value for each frame gave %v, %v", got, err)
	}
	if got, err := read(7, 6, 5); err != nil || !reflect.DeepEqual(got, Monitor{[]float64{7, 6, 5}, []float64{7, 7, 5}}) {
		t.Errorf("a value for each projection gave %v, %v", got, err)
	}
	_, err := read(7, 0, 5)
	wantError(t, err, "the monitor is 0 at projection 1")
	_, err = read(7, 6)
	wantError(t, err, "2 values, but there are 3 projections among 7 frames")
	if _, err := open(t, writeNXtomo(t, nil), Options{}).Monitor(); !errors.Is(err, ErrNoMonitor) {
		t.Errorf("got %v, want ErrNoMonitor", err)
	}
}

func TestNXdata(t *testing.T) {
	t.Chdir(t.TempDir())
	degrees := h5.Dataset{Data: []float32{0, 1, 2}, Attributes: map[string]string{"units": "deg"}}
	numbers, marked, byRow := h5.Dataset{Data: []int32{7, 8, 9}}, stack(3), stack(3)
	marked.Numbers, marked.Attributes = map[string][]float64{"signal": {1}}, map[string]string{"axes": "stage:y:x"}
	for i := range 18 {
		byRow.Data.([]uint16)[i] = uint16(10*(i/6) + 100*(i/2%3) + i%2)
	}
	for _, objects := range []h5.Objects{
		{"e/plot": h5.Group{"signal": "counts", "axes": "stage:.:."}, "e/plot/counts": stack(3), "e/plot/stage": degrees, "e/plot/errors": stack(3)},
		{"e/plot": h5.Group{"signal": "counts", "axes": "n"}, "e/plot/counts": stack(3), "e/plot/n": numbers, "e/sample/rotation_angle": degrees},
		{"e/plot": h5.Group{"signal": "counts", "axes": "y:stage:x"}, "e/plot/counts": byRow, "e/plot/y": numbers, "e/plot/stage": degrees},
		{"e/plot/counts": marked, "e/plot/stage": degrees},
	} {
		h5.Write(t, "a.nxs", objects)
		s := open(t, "a.nxs", Options{})
		if s.Format != NXdata {
			t.Errorf("the format is %s", s.Format)
		}
		wantFrames(t, s.Projections, 0, 1, 2)
		wantAngles(t, s, angles.Degrees, 0, 1, 2)
		must(t, s.Close())
	}
}

func TestAVastDetectorIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, shape := range [][]int{{4, 1 << 34, 8}, {4, 8, maxSide + 1}} {
		h5.Write(t, "a.h5", h5.Objects{"exchange/data": h5.Dataset{Data: []uint16{}, Shape: shape, Chunk: []int{1, 8, 8}}})
		_, err := Open("a.h5", Options{})
		wantError(t, err, "at most 1048576 of each")
	}
}
