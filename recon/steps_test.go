package recon_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// checkedRow is the detector row that is compared with float64.
const checkedRow = 4

// rowOf returns one row of each frame.
func rowOf(frames []float32, row int) (lines []float32) {
	for frame := range slices.Chunk(frames, rawRows*rawBins) {
		lines = append(lines, frame[row*rawBins:][:rawBins]...)
	}
	return lines
}

func narrowed(values []float64) (narrow []float32) {
	for _, value := range values {
		narrow = append(narrow, float32(value))
	}
	return narrow
}

// exactSinogram returns a row's line integrals, with the first flat alone.
func exactSinogram(data recon.ScanData, row int) []float32 {
	flat := rowOf(data.Flats, row)
	integrals, _ := reference.LineIntegrals(rowOf(data.Projections, row), rowOf(data.Darks, row),
		func(_, bin int) float64 { return float64(flat[bin]) })
	return narrowed(integrals)
}

// exactSlice filters and backprojects in float64, with no mask.
func exactSlice(sinogram []float32) (slice []float64, ties []bool) {
	filtered := reference.RampFilter(sinogram, rawBins, "ram-lak", true)
	return reference.CentredScan(rawBins, tomo.HalfTurn(rawAngles), rawAxis, rawBins, rawBins).Backproject(filtered)
}

// errorAgainst is how far a slice is from the one that float64 makes of a sinogram.
func errorAgainst(slice, sinogram []float32) float64 {
	want, ties := exactSlice(sinogram)
	return reference.SliceError(slice, want, ties)
}

func TestRingRemovalReachesTheVolume(t *testing.T) {
	data := rawData()
	for at := checkedRow*rawBins + 40; at < len(data.Projections); at += rawRows * rawBins {
		data.Projections[at] *= 0.8
	}
	striped := exactSinogram(data, checkedRow)
	dev := gputest.Open(t, engine.Options{})
	for window, rings := range map[int]tomo.RingOptions{21: {}, 5: {Window: 5}} {
		plan := newPlan(t, dev, data, recon.Options{Axis: new(rawAxis), NoCircle: true, Rings: &rings})
		slice, _ := volumeOf(t.Context(), t, plan, checkedRow, checkedRow+1)
		smoothed := narrowed(reference.RemoveRings(striped, rawBins, window))
		if e := errorAgainst(slice, smoothed); e > 1e-4 {
			t.Errorf("window %d: relative error %.3g", window, e)
		}
		if e := errorAgainst(slice, striped); e < 0.1 {
			t.Errorf("window %d: the slice is within %.3g of the one with its ring", window, e)
		}
	}
}

func TestAirBinsReachTheVolume(t *testing.T) {
	const airBins = 2
	data := rawData()
	for i := range data.Projections {
		data.Projections[i] *= 1 - 0.002*float32(i/(rawRows*rawBins)) // a beam that decays
	}
	sinogram := exactSinogram(data, checkedRow)
	for line := range slices.Chunk(sinogram, rawBins) {
		air := (line[0] + line[1] + line[rawBins-2] + line[rawBins-1]) / (2 * airBins)
		for bin := range line {
			line[bin] -= air
		}
	}
	opts := recon.Options{Axis: new(rawAxis), NoCircle: true, AirBins: airBins}
	slice, _ := volumeOf(t.Context(), t, newPlan(t, gputest.Open(t, engine.Options{}), data, opts), checkedRow, checkedRow+1)
	if e := errorAgainst(slice, sinogram); e > 1e-5 {
		t.Errorf("relative error %.3g", e)
	}
}

func TestTheMaskZeroesTheCornersOfVolumesAndSweeps(t *testing.T) {
	data := rawData()
	want, ties := exactSlice(exactSinogram(data, checkedRow))
	for i := range want {
		const middle = (rawBins - 1) / 2.0
		if math.Hypot(float64(i%rawBins)-middle, float64(i/rawBins)-middle) > rawBins/2 {
			want[i] = 0
		}
	}
	plan := newPlan(t, gputest.Open(t, engine.Options{}), data, recon.Options{Axis: new(rawAxis)})
	check := func(slice []float32, _ int) error {
		if e := reference.SliceError(slice, want, ties); e > 1e-5 || slice[0] != 0 {
			t.Errorf("relative error %.3g, and %g in the corner", e, slice[0])
		}
		return nil
	}
	must(plan.Stream(t.Context(), check, checkedRow, checkedRow+1))
	must(plan.Sweep(t.Context(), check, checkedRow, []float64{rawAxis}))
}

// The beam is 1, 0.5 and 0.8 times as bright in the flats before, amid and after the projections.
func TestLaterFlatsReachTheVolume(t *testing.T) {
	const frame, amid = rawRows * rawBins, 30
	data := rawData()
	dimmed := func(factor float32) (flat []float32) {
		for i, dark := range data.Darks {
			flat = append(flat, dark+factor*(data.Flats[i]-dark))
		}
		return flat
	}
	between := func(angle, from, to int, first, last float64) float64 {
		return first + (last-first)*(float64(angle-from)+0.5)/float64(to-from)
	}
	twoGroups := func(angle int) float64 { return between(angle, 0, rawAngles, 1, 0.8) }
	threeGroups := func(angle int) float64 {
		if angle < amid {
			return between(angle, 0, amid, 1, 0.5)
		}
		return between(angle, amid, rawAngles, 0.5, 0.8)
	}

	t.Chdir(t.TempDir())
	data.FlatsAfter = dimmed(0.8)
	for name, frames := range map[string][]float32{
		"scan.npy": data.Projections, "darks.npy": data.Darks, "flats.npy": data.Flats, "after.npy": data.FlatsAfter,
	} {
		gputest.Check(t, arrayfile.Write(name, frames, []int{len(frames) / frame, rawRows, rawBins}, arrayfile.CreateOptions{}))
	}
	stack := slices.Concat(data.Darks, data.Flats, data.Projections[:amid*frame], dimmed(0.5), data.Projections[amid*frame:], data.FlatsAfter)
	keys := slices.Concat([]int32{2, 1}, make([]int32, amid), []int32{1}, make([]int32, rawAngles-amid), []int32{1})
	h5.Write(t, "scan.nx", h5.Objects{
		"/entry/instrument/detector/data":      h5.Dataset{Data: stack, Shape: []int{len(keys), rawRows, rawBins}},
		"/entry/instrument/detector/image_key": h5.Dataset{Data: keys, Shape: []int{len(keys)}},
	})

	dev := gputest.Open(t, engine.Options{})
	dark, flat := rowOf(data.Darks, checkedRow), rowOf(data.Flats, checkedRow)
	for name, c := range map[string]struct {
		scan *recon.Scan
		beam func(angle int) float64
	}{
		"memory": {must(recon.NewScan(data)), twoGroups},
		"files":  {must(recon.OpenScan("scan.npy", recon.ScanOptions{Darks: "darks.npy", Flats: "flats.npy", FlatsAfter: "after.npy"})), twoGroups},
		"NXtomo": {must(recon.OpenScan("scan.nx", recon.ScanOptions{})), threeGroups},
	} {
		defer c.scan.Close()
		integrals, _ := reference.LineIntegrals(rowOf(data.Projections, checkedRow), dark, func(angle, bin int) float64 {
			return float64(dark[bin]) + c.beam(angle)*float64(flat[bin]-dark[bin])
		})
		opts := recon.Options{Angles: tomo.HalfTurn(rawAngles), Axis: new(rawAxis), NoCircle: true}
		volume, _ := volumeOf(t.Context(), t, must(recon.NewPlan(t.Context(), dev, c.scan, opts)), checkedRow-1, checkedRow+1)
		if e := errorAgainst(volume[rawBins*rawBins:], narrowed(integrals)); e > 1e-5 {
			t.Errorf("%s: relative error %.3g", name, e)
		}
	}
}

func TestAFolderNeverMixesTwoSetsOfParameters(t *testing.T) {
	dev, data, dir := gputest.Open(t, engine.Options{}), rawData(), t.TempDir()
	begun := recon.Options{Axis: new(rawAxis), Height: 16, Width: 16}
	plan := newPlan(t, dev, data, begun)
	must(plan.Save(t.Context(), dir, recon.SaveOptions{Shards: 2}))

	type options = recon.Options
	for want, change := range map[string]func(*options){
		"axis was":    func(o *options) { o.Axis = new(30.0) },
		"angles":      func(o *options) { o.Angles = tomo.HalfTurn(rawAngles + 1)[1:] },
		"log was":     func(o *options) { o.NoLog = true },
		"air_bins":    func(o *options) { o.AirBins = 2 },
		"ring_window": func(o *options) { o.Rings = &tomo.RingOptions{} },
		"filter was":  func(o *options) { o.Filter.Window = tomo.Hann },
		"response":    func(o *options) { o.Filter.Response = must(tomo.Response(rawBins, tomo.Hann)) },
		"padding was": func(o *options) { o.Filter.Padding = tomo.ZeroPadding },
		"method was":  func(o *options) { o.Method = tomo.Fourier },
		"slice_shape": func(o *options) { o.Width = 17 },
		"grid was":    func(o *options) { o.Grid = tomo.Silx },
		"circle was":  func(o *options) { o.NoCircle = true },
	} {
		opts := begun
		change(&opts)
		_, err := newPlan(t, dev, data, opts).Save(t.Context(), dir, recon.SaveOptions{Resume: true})
		gputest.WantError(t, err, want)
		if !errors.Is(err, recon.ErrOtherJob) {
			t.Errorf("%v is not ErrOtherJob", err)
		}
	}
	_, err := plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true, FirstRow: 1})
	gputest.WantError(t, err, "rows was")

	must(plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true}))
	want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
	wantVolume(t, dir, want)
}

// heldBytes is what the device and Go's heap hold.
func heldBytes(dev *engine.Device) int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return dev.Usage().UsedBytes + int(stats.HeapAlloc)
}

func TestWhatIsAllocatedStaysWithinTheMemory(t *testing.T) {
	const angles, rows, bins = 30, 66, 32
	data := recon.ScanData{Rows: rows, Bins: bins, Projections: slices.Repeat([]float32{1}, angles*rows*bins)}
	dev := gputest.Open(t, engine.Options{})
	// The Fourier method's scratch is several times its slices.
	for method, memory := range map[tomo.Method]int{tomo.Direct: 6 << 20, tomo.Fourier: 8 << 20} {
		plan := newPlan(t, dev, data, recon.Options{
			Angles: tomo.HalfTurn(angles), Axis: new(15.0), Height: 256, Width: 256, Method: method, MemoryBytes: memory,
		})
		before, onDeviceBefore := heldBytes(dev), dev.Usage().UsedBytes
		most, mostOnDevice, slabs := 0, 0, 0
		must(plan.Stream(t.Context(), func([]float32, int) error {
			mostOnDevice = max(mostOnDevice, dev.Usage().UsedBytes-onDeviceBefore)
			if slabs++; slabs%8 == 4 {
				most = max(most, heldBytes(dev)-before)
			}
			return nil
		}, 0, rows))
		if most > memory || most < memory/2 {
			t.Errorf("%s: the job held %d bytes, want most of %d and no more", method, most, memory)
		}
		const padding = 4 << 10 // of the slab's tensors and buffers
		if planned := plan.Info().DeviceBytes; max(mostOnDevice-planned, planned-mostOnDevice) > padding {
			t.Errorf("%s: the device held %d bytes, but %d were planned", method, mostOnDevice, planned)
		}
	}
}
