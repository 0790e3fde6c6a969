package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

// saveFlawedScan writes a scan with each artefact, whose file has its energy and distance, but no pixel size.
func saveFlawedScan(t *testing.T) {
	t.Helper()
	inNewFolder(t)
	s := scansim.Plain(1, 100, 2, 160).Scan()
	s.Stripe(40, 56, 0.7)
	s.Stick(100, 101, 0.9)
	s.AddZingers(5e-4, 0.5, 1)
	in := func(unit string, values ...float64) h5.Dataset {
		return h5.Dataset{Data: values, Attributes: map[string]string{"units": unit}}
	}
	h5.Write(t, "scan.h5", h5.Objects{
		"exchange/data":       h5.Dataset{Data: s.Projections, Shape: []int{100, 2, 160}},
		"exchange/data_white": h5.Dataset{Data: s.FlatFrames, Shape: []int{10, 2, 160}},
		"exchange/theta":      in("rad", s.Angles...),

		"measurement/instrument/monochromator/energy":     in("eV", 25000),
		"measurement/instrument/sample/detector_distance": in("mm", 20),
	})
}

func TestArtefactsNameTheirFlagsAndChoicesAreRecorded(t *testing.T) {
	saveFlawedScan(t)
	args := []string{"recon", "scan.h5", "--axis", "78.4", "-o", "v.npy", "--force"}
	_, notes := scoria(t, 0, args...)
	for _, want := range []string{"with --zingers", "column 100. Interpolate them with --rings --ring-method columns", "--ring-method all"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	summary := summaryOf[map[string]any](t, append(args, "--zingers", "--zinger-threshold", "0.2",
		"--rings", "--ring-method", "all", "--paganin", "100", "--pixel-size", "2um")...)
	for key, want := range map[string]any{
		"zinger_threshold": 0.2, "ring_method": "all",
		"paganin": 100.0, "energy_kev": 25.0, "detector_distance_m": 0.02, "pixel_size_m": 2e-6,
	} {
		if summary[key] != want {
			t.Errorf("%s is %v, want %v", key, summary[key], want)
		}
	}
}

func TestBadArtefactFlagsAreRefused(t *testing.T) {
	saveFlawedScan(t)
	for flags, c := range map[string]struct {
		status int
		want   string
	}{
		"--pixel-size 2":                   {2, `"2", want a length above 0 with its unit`},
		"--paganin 0":                      {2, `"0", want a finite number above 0`},
		"--zinger-threshold 0.2":           {2, "goes with --zingers"},
		"--ring-method all":                {2, "goes with --rings"},
		"--rings --ring-method wavelet":    {2, "wavelet"},
		"--zingers --zinger-threshold 1e9": {1, "1e+09, want one above 0 and at most 1e+06"},
		"--paganin 100":                    {1, "give it with --pixel-size"},
		"--paganin 100 --pixel-size 2nm":   {1, "blurs over 1405 pixels, at most 1000"},
	} {
		wantRefusal(t, c.status, append([]string{"recon", "scan.h5", "-o", "v.npy"}, strings.Fields(flags)...), c.want)
	}
}

// The neutron scan's columns 314 and 346 have the wrong response. Their neighbours' mean is the right value.
func TestTheNeutronScansBadColumnsAreFound(t *testing.T) {
	scan := filepath.Join(shareddata.Dir(t, "data/tomo"), "sinogram_360_neutron_image.tif")
	inNewFolder(t)
	counts, shape := loadArray[float32](t, scan)
	for i := range counts {
		if bin := i % shape[1]; bin == 314 || bin == 346 {
			counts[i] = (counts[i-1] + counts[i+1]) / 2
		}
	}
	sliceOf := func(args ...string) []float32 {
		scoria(t, 0, append(args, "--angle-range", "0:360", "--endpoint", "--axis", "245", "-o", "v.npy", "--force")...)
		slice, _ := loadArray[float32](t, "v.npy")
		return slice
	}
	want := sliceOf("recon", saveArray(t, "mended.npy", counts, shape...))
	before := reference.RelativeL2(sliceOf("recon", scan), want)
	after := reference.RelativeL2(sliceOf("recon", scan, "--rings", "--ring-method", "columns"), want)
	if t.Logf("the error falls from %.3g to %.3g", before, after); after > before/4 {
		t.Fail()
	}
}
