package recon_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

const (
	detector  = "entry/instrument/detector/"
	nxFrames  = 2 + rawAngles
	frameSize = rawRows * rawBins
)

// rawFrames is rawData as NXtomo stores it: its dark, its flat, and then its projections.
func rawFrames() []float32 {
	data := rawData()
	return slices.Concat(data.Darks, data.Flats, data.Projections)
}

func openNXtomo(t *testing.T, frames []float32, extra h5.Objects) *recon.Scan {
	t.Helper()
	objects := h5.Objects{
		detector + "data":             h5.Dataset{Data: frames, Shape: []int{nxFrames, rawRows, rawBins}, Chunk: []int{1, 8, rawBins}},
		detector + "image_key":        h5.Dataset{Data: slices.Concat([]int32{2, 1}, make([]int32, rawAngles))},
		"entry/sample/rotation_angle": h5.Dataset{Data: tomo.HalfTurn(rawAngles)},
	}
	maps.Copy(objects, extra)
	path := filepath.Join(t.TempDir(), "scan.nx")
	h5.Write(t, path, objects)
	scan := must(recon.OpenScan(path, recon.ScanOptions{}))
	t.Cleanup(scan.Close)
	return scan
}

// planAndKinds also returns the kinds of event that planning gave.
func planAndKinds(t *testing.T, dev *engine.Device, scan *recon.Scan, opts recon.Options) (*recon.Plan, []recon.Kind) {
	t.Helper()
	var kinds []recon.Kind
	opts.OnEvent = func(e recon.Event) { kinds = append(kinds, e.Kind) }
	plan, err := recon.NewPlan(t.Context(), dev, scan, opts)
	gputest.Check(t, err)
	return plan, kinds
}

func TestTheMonitorUndoesABeamThatMoves(t *testing.T) {
	frames, monitor := rawFrames(), make([]float64, nxFrames) // the dark's value stays 0
	for frame := 1; frame < nxFrames; frame++ {
		monitor[frame] = 2e-7 * (1 - 0.004*float64(frame) - 0.2*float64(frame%2))
		for i, dark := range frames[:frameSize] {
			at := frame*frameSize + i
			frames[at] = dark + (frames[at]-dark)*float32(monitor[frame]/2e-7)
		}
	}
	scan := openNXtomo(t, frames, h5.Objects{"entry/control/data": h5.Dataset{Data: monitor}})
	const row = 7
	dev, exact := gputest.Open(t, engine.Options{}), exactSinogram(rawData(), row)
	for _, on := range []bool{true, false} {
		plan, kinds := planAndKinds(t, dev, scan, recon.Options{Axis: new(rawAxis), NoCircle: true, Monitor: on})
		slice, _ := volumeOf(t.Context(), t, plan, row, row+1)
		if e := errorAgainst(slice, exact); on && e > 1e-4 || !on && e < 0.05 || slices.Contains(kinds, recon.BeamMoves) == on {
			t.Errorf("monitor %v: relative error %.3g, with the events %v", on, e, kinds)
		}
	}

	plan, _ := planAndKinds(t, dev, scan, recon.Options{Monitor: true, Height: 4, Width: 4})
	if want := newPlan(t, dev, rawData(), recon.Options{}).Info().Axis; plan.Info().Axis != want {
		t.Errorf("found the axis at %v, want %v", plan.Info().Axis, want)
	}
	dir := t.TempDir()
	must(plan.Save(t.Context(), dir, recon.SaveOptions{Shards: 2}))
	plan, _ = planAndKinds(t, dev, scan, recon.Options{Height: 4, Width: 4})
	if _, err := plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true}); !errors.Is(err, recon.ErrOtherJob) {
		t.Errorf("resuming without the monitor: got %v, want ErrOtherJob", err)
	}

	steady := openNXtomo(t, rawFrames(), h5.Objects{"entry/control/data": h5.Dataset{Data: slices.Repeat([]float64{200, 201}, nxFrames/2)}})
	if _, kinds := planAndKinds(t, dev, steady, recon.Options{Axis: new(rawAxis)}); slices.Contains(kinds, recon.BeamMoves) {
		t.Error("warned of a steady beam")
	}
	if _, err := recon.NewPlan(t.Context(), dev, openNXtomo(t, frames, nil), recon.Options{Monitor: true}); !errors.Is(err, recon.ErrNoMonitor) {
		t.Errorf("got %v, want ErrNoMonitor", err)
	}
}

func TestTheMonitorOfAFlatThatIsLeftOutDoesNotCount(t *testing.T) {
	data := rawData()
	dim := slices.Clone(data.Flats)
	for i, dark := range data.Darks {
		dim[i] = dark + (dim[i]-dark)/10
	}
	frames := slices.Concat(data.Darks, data.Flats, dim, data.Flats, data.Projections)
	monitor := slices.Repeat([]float64{200}, nxFrames+2)
	monitor[2] = 20
	scan := openNXtomo(t, nil, h5.Objects{
		detector + "data":      h5.Dataset{Data: frames, Shape: []int{nxFrames + 2, rawRows, rawBins}},
		detector + "image_key": h5.Dataset{Data: slices.Concat([]int32{2, 1, 1, 1}, make([]int32, rawAngles))},
		"entry/control/data":   h5.Dataset{Data: monitor},
	})
	const row = 7
	dev, exact := gputest.Open(t, engine.Options{}), exactSinogram(data, row)
	for _, on := range []bool{true, false} {
		plan, kinds := planAndKinds(t, dev, scan, recon.Options{Axis: new(rawAxis), NoCircle: true, Monitor: on})
		slice, _ := volumeOf(t.Context(), t, plan, row, row+1)
		e := errorAgainst(slice, exact)
		if !(e <= 1e-4) || !slices.Contains(kinds, recon.FlatsLeftOut) || slices.Contains(kinds, recon.BeamMoves) {
			t.Errorf("monitor %v: relative error %.3g, with the events %v", on, e, kinds)
		}
	}
}

func TestTheMonitorAndABeamThatGoes(t *testing.T) {
	const lost, last = 20, rawAngles - 1
	dev := gputest.Open(t, engine.Options{})
	dimmed := func(strength float64, projections ...int) *recon.Scan {
		frames, monitor := rawFrames(), slices.Repeat([]float64{1}, nxFrames)
		for _, projection := range projections {
			frame := 2 + projection
			monitor[frame] = strength
			for i, dark := range frames[:frameSize] {
				frames[frame*frameSize+i] = dark + (frames[frame*frameSize+i]-dark)*float32(strength)
			}
		}
		return openNXtomo(t, frames, h5.Objects{"entry/control/data": h5.Dataset{Data: monitor}})
	}
	compare := func(name string, scan *recon.Scan, opts recon.Options) (message string) {
		opts.Axis, opts.OnEvent = new(rawAxis), func(e recon.Event) {
			if e.Kind == recon.ProjectionsLost {
				message = e.Message
			}
		}
		var results [2][]float32
		for i := range results {
			opts.Monitor = i == 1
			plan, err := recon.NewPlan(t.Context(), dev, scan, opts)
			gputest.Check(t, err)
			results[i], _ = volumeOf(t.Context(), t, plan, 7, 8)
		}
		wantWithin(t, name, results[1], results[0], 1e-4) // the beam is steady wherever it is used
		return message
	}
	if message := compare("a dump, with phase retrieval", dimmed(0.01, lost), phaseOptions()); !strings.Contains(message, "copies") {
		t.Errorf("the note is %q, want one of copies", message)
	}
	aborted, opts := dimmed(0, 0, lost, last), recon.Options{Skip: []int{0, lost}, Projections: recon.Range{End: last}}
	compare("no beam in what is left out", aborted, opts)
	opts.Monitor, opts.Skip = true, []int{0}
	_, err := recon.NewPlan(t.Context(), dev, aborted, opts)
	gputest.WantError(t, err, "the monitor is 0 at projection 20")
}

func TestFlippedFramesGiveTheUprightVolume(t *testing.T) {
	dev, yes := gputest.Open(t, engine.Options{}), h5.Dataset{Data: []int8{1}}
	upright := newPlan(t, dev, rawData(), recon.Options{Axis: new(33.25)})
	want, _ := volumeOf(t.Context(), t, upright, 3, 12)
	for _, flags := range [][]string{{"x_flipped"}, {"y_flipped"}, {"x_flipped", "y_flipped"}} {
		frames, marks, axis := rawFrames(), h5.Objects{}, 33.25
		for _, flag := range flags {
			marks[detector+flag] = yes
			for frame := range slices.Chunk(frames, frameSize) {
				if flag == "y_flipped" {
					slices.Reverse(frame)
				}
				for line := range slices.Chunk(frame, rawBins) {
					slices.Reverse(line)
				}
			}
			if flag == "x_flipped" {
				axis = rawBins - 1 - axis
			}
		}
		scan := openNXtomo(t, frames, marks)
		plan, kinds := planAndKinds(t, dev, scan, recon.Options{Axis: &axis, SlabRows: 4})
		if got, _ := volumeOf(t.Context(), t, plan, 3, 12); !slices.Equal(got, want) || !slices.Contains(kinds, recon.DetectorFlipped) {
			t.Errorf("%v: the volume is not the upright one, or the events %v do not say so", flags, kinds)
		}

		// A sweep's axes are stored columns too.
		var last []float64
		must(plan.Sweep(t.Context(), func(slice []float32, _ int) error {
			last = last[:0]
			for _, value := range slice {
				last = append(last, float64(value))
			}
			return nil
		}, 3, []float64{axis + 2, axis}))
		if e := reference.RelativeL2(want[:len(last)], last); e > 1e-4 {
			t.Errorf("%v: a sweep is %.3g off", flags, e)
		}
	}
}

func TestAFolderOfFormatVersion1IsFinishedWithoutFlips(t *testing.T) {
	dir, dev, yes := t.TempDir(), gputest.Open(t, engine.Options{}), h5.Dataset{Data: []int8{1}}
	gputest.Check(t, os.CopyFS(dir, os.DirFS("testdata/folder-v1")))
	opts := recon.Options{Height: 4, Width: 4}
	plan, _ := planAndKinds(t, dev, openNXtomo(t, rawFrames(), h5.Objects{detector + "x_flipped": yes, detector + "y_flipped": yes}), opts)
	opts.Axis = new(must(plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true})).Axis)
	want, _ := volumeOf(t.Context(), t, newPlan(t, dev, rawData(), opts), 1, 2)
	wantVolume(t, filepath.Join(dir, "slice_00001.tif"), want)
}

func TestAnAngleListMayHaveAnEntryForEveryFrame(t *testing.T) {
	text := "nan\nnan\n"
	for i := range rawAngles {
		text += fmt.Sprintln(2 * i)
	}
	path := filepath.Join(t.TempDir(), "angles.txt")
	gputest.Check(t, os.WriteFile(path, []byte(text), 0o666))
	radians, note, err := openNXtomo(t, rawFrames(), nil).ReadAngles(path, "")
	if err != nil || reference.RelativeL2(narrowed(radians), tomo.HalfTurn(rawAngles)) > 1e-6 || !strings.Contains(note, "degrees") {
		t.Errorf("got %v, %q, %v", radians, note, err)
	}
}

func TestAnglesThatFallBackToZeroGiveAWarning(t *testing.T) {
	dev, scan := gputest.Open(t, engine.Options{}), must(recon.NewScan(rawData()))
	for zeros, want := range map[int]bool{1: false, 3: true} { // one may be a return to the start
		angles := tomo.HalfTurn(rawAngles)
		clear(angles[rawAngles-zeros:])
		if _, kinds := planAndKinds(t, dev, scan, recon.Options{Axis: new(rawAxis), Angles: angles}); slices.Contains(kinds, recon.AnglesZero) != want {
			t.Errorf("%d zeros gave the events %v", zeros, kinds)
		}
	}
}
