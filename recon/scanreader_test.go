package recon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/ops/tomo"
)

// storedScan is an NXtomo scan of noise: a dark, two flats, and then the projections.
type storedScan struct{ rows, bins int }

const storedAngles = 197

func (s storedScan) pixels() (pixels []uint16) {
	for i, value := range reference.Uniform(1, (3+storedAngles)*s.rows*s.bins) {
		level := []float32{100, 40000, 40000, 20000}[min(i/(s.rows*s.bins), 3)]
		pixels = append(pixels, uint16(level*(1+value/4)))
	}
	return pixels
}

func (s storedScan) inMemory(t *testing.T) *Scan {
	values, frame := make([]float32, (3+storedAngles)*s.rows*s.bins), s.rows*s.bins
	widen(values, s.pixels())
	scan, err := NewScan(ScanData{
		Rows: s.rows, Bins: s.bins, Darks: values[:frame], Flats: values[frame : 3*frame], Projections: values[3*frame:],
	})
	gputest.Check(t, err)
	return scan
}

// inFile compresses the scan in chunks, unless their shape is nil.
func (s storedScan) inFile(t *testing.T, chunk []int) *Scan {
	path := filepath.Join(t.TempDir(), "scan.nx")
	h5.Write(t, path, h5.Objects{
		"entry/instrument/detector/data":      h5.Dataset{Data: s.pixels(), Shape: []int{3 + storedAngles, s.rows, s.bins}, Chunk: chunk},
		"entry/instrument/detector/image_key": h5.Dataset{Data: append([]int32{2, 1, 1}, make([]int32, storedAngles)...)},
	})
	scan, err := OpenScan(path, ScanOptions{})
	gputest.Check(t, err)
	t.Cleanup(scan.Close)
	return scan
}

// countChunkReads returns how often the chunk that is read most has been read.
func countChunkReads(scan *Scan) (most *int) {
	var mu sync.Mutex
	stack, reads := scan.stacks[0], map[[2]int]int{}
	most = new(0)
	scan.stacks[0].Read = func(dst []byte, frame, frames, row, rows int) error {
		mu.Lock()
		for i := frame / stack.ChunkFrames; i <= (frame+frames-1)/stack.ChunkFrames; i++ {
			for j := row / stack.ChunkRows; j <= (row+rows-1)/stack.ChunkRows; j++ {
				reads[[2]int{i, j}]++
				*most = max(*most, reads[[2]int{i, j}])
			}
		}
		mu.Unlock()
		return stack.Read(dst, frame, frames, row, rows)
	}
	return most
}

// bytesRead returns what the process has read from files, or 0 where the system does not tell.
func bytesRead() (n int) {
	text, _ := os.ReadFile("/proc/self/io")
	_, _ = fmt.Sscanf(string(text), "rchar: %d", &n)
	return n
}

func smallSlices(opts Options) Options {
	opts.Angles, opts.Height, opts.Width = tomo.HalfTurn(storedAngles), 8, 8
	return opts
}

func streamAll(t *testing.T, dev *engine.Device, scan *Scan, opts Options, eachSlab func()) (volume []float32) {
	t.Helper()
	plan, err := NewPlan(t.Context(), dev, scan, smallSlices(opts))
	gputest.Check(t, err)
	_, err = plan.Stream(t.Context(), func(slab []float32, _ int) error {
		volume = append(volume, slab...)
		eachSlab()
		return nil
	}, 0, scan.rows)
	gputest.Check(t, err)
	return volume
}

func TestEachChunkIsDecompressedOnceBySurveyAndRunTogether(t *testing.T) {
	dev, stored := gputest.Open(t, engine.Options{}), storedScan{rows: 24, bins: 64}
	want := streamAll(t, dev, stored.inMemory(t), Options{SlabRows: 2}, func() {})
	for _, chunk := range [][]int{{1, 24, 64}, {10, 24, 64}, {200, 1, 64}, {7, 5, 48}} {
		scan := stored.inFile(t, chunk)
		info, err := os.Stat(scan.path)
		gputest.Check(t, err)
		for _, memory := range []int{0, 1 << 20} {
			most, before, dir, spilled := countChunkReads(scan), bytesRead(), t.TempDir(), false
			got := streamAll(t, dev, scan, Options{
				SlabRows: 2, MemoryBytes: memory, TempDir: dir,
				OnEvent: func(e Event) { spilled = spilled || e.Kind == RowsSpilled && e.Values["folder"] == dir },
			}, func() {})
			if !slices.Equal(got, want) || *most != 1 || spilled != (memory > 0) {
				t.Errorf("chunks of %v in %d bytes: off by %.3g; a chunk was read %d times; spilled: %v",
					chunk, memory, reference.RelativeL2(got, want), *most, spilled)
			}
			// The driver reads a little too, from its own cache.
			if read := bytesRead() - before; memory == 0 && read > int(info.Size())*11/10+256<<10 {
				t.Errorf("chunks of %v: read %d bytes for a file of %d", chunk, read, info.Size())
			}
		}
	}
}

func TestAContiguousScanIsReadOnce(t *testing.T) {
	dev, stored := gputest.Open(t, engine.Options{}), storedScan{rows: 24, bins: 256}
	scan := stored.inFile(t, nil)
	plan, err := NewPlan(t.Context(), dev, scan, smallSlices(Options{Axis: new(128.0)}))
	gputest.Check(t, err)
	j, before := plan.job, bytesRead()
	in, reader := j.input(), j.readerForRun(indexRange(0, 24), 0, 1<<30)
	for rows := range slices.Chunk(indexRange(0, 24), 4) {
		reader.advance(rows, 0)
		gputest.Check(t, in.fill(t.Context(), reader, make([]uint32, in.words(4)), rows))
	}
	size := 2 * len(stored.pixels())
	if read := bytesRead() - before; read > size {
		t.Errorf("read %d bytes for %d of pixels", read, size)
	}
	if uploaded := 4 * 24 * in.rowWords(); uploaded > size*101/100 {
		t.Errorf("%d bytes are uploaded for %d of pixels", uploaded, size)
	}
}

func TestACompressedScanStaysWithinTheMemoryAtTenTimesTheRows(t *testing.T) {
	const memory = 6 << 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	dev := gputest.Open(t, engine.Options{})
	held := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only marks what is idle in a sync.Pool
		runtime.ReadMemStats(&stats)
		return dev.Usage().UsedBytes + int(stats.HeapAlloc)
	}
	for _, rows := range []int{32, 320} { // the larger is 8 MB
		scan := storedScan{rows: rows, bins: 64}.inFile(t, []int{10, rows, 64})
		before, most, slabs := held(), 0, 0
		streamAll(t, dev, scan, Options{Axis: new(32.0), MemoryBytes: memory, TempDir: t.TempDir()}, func() {
			if slabs++; slabs%16 == 1 {
				most = max(most, held()-before)
			}
		})
		if most > memory {
			t.Errorf("%d rows took %d bytes, at most %d", rows, most, memory)
		}
	}
}

func TestATemporaryFileThatCannotBeWrittenIsNamed(t *testing.T) {
	dev, dir := gputest.Open(t, engine.Options{}), t.TempDir()
	scan := storedScan{rows: 24, bins: 64}.inFile(t, []int{1, 24, 64})
	opts := smallSlices(Options{Axis: new(32.0), MemoryBytes: 1 << 20, TempDir: dir})
	gputest.Check(t, os.Remove(dir))
	_, err := NewPlan(t.Context(), dev, scan, opts)
	gputest.WantError(t, err, dir, "does not exist")

	opts.TempDir = ""
	plan, err := NewPlan(t.Context(), dev, scan, opts)
	gputest.Check(t, err)
	plan.job.opts.TempDir = dir
	_, err = plan.Stream(t.Context(), func([]float32, int) error { return nil }, 0, 24)
	if gputest.WantError(t, err, dir); !errors.Is(err, ErrTempFile) {
		t.Errorf("got %v", err)
	}
}

func TestEveryNumberTypeGivesTheSameVolume(t *testing.T) {
	const rows, bins = 3, 33
	t.Chdir(t.TempDir())
	dev := gputest.Open(t, engine.Options{})
	counts := make([]int8, storedAngles*rows*bins)
	for i, value := range reference.Uniform(2, len(counts)) {
		counts[i] = int8(60 + 20*value)
	}
	save := func(name string, values []int8) {
		gputest.Check(t, errors.Join(saveAs[int8](name, values, rows, bins), saveAs[uint8](name, values, rows, bins),
			saveAs[int16](name, values, rows, bins), saveAs[float64](name, values, rows, bins)))
	}
	save("counts", counts)
	save("flats", slices.Repeat([]int8{110, 117, 125}, 2*bins))
	save("darks", slices.Repeat([]int8{3, 0, 5}, bins))
	var want []float32
	for _, types := range [][2]string{{"float64", "float64"}, {"int8", "int8"}, {"uint8", "int16"}, {"int16", "float64"}} {
		scan, err := OpenScan("counts-"+types[0]+".npy", ScanOptions{
			Flats: "flats-" + types[0] + ".npy", FlatsAfter: "flats-" + types[1] + ".npy", Darks: "darks-" + types[1] + ".npy",
		})
		gputest.Check(t, err)
		got := streamAll(t, dev, scan, Options{Axis: new(16.0)}, func() {})
		if scan.Close(); want == nil {
			want = got
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v gives another volume, by %.3g", types, reference.RelativeL2(got, want))
		}
	}
}

func saveAs[T int8 | uint8 | int16 | float64](name string, values []int8, rows, bins int) error {
	converted := make([]T, len(values))
	for i, value := range values {
		converted[i] = T(value)
	}
	shape := []int{len(values) / (rows * bins), rows, bins}
	return arrayfile.Write(fmt.Sprintf("%s-%T.npy", name, T(0)), converted, shape, arrayfile.CreateOptions{})
}
