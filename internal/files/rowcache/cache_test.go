package rowcache

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// fake is a stack whose lines begin and end with their frame and row. It counts the reads of each chunk.
type fake struct {
	Stack
	mu    sync.Mutex
	reads map[[2]int]int
}

func mark(frame, row int) uint32 { return uint32(frame<<16 | row + 1) }

func newFake(frames, rows, lineBytes, chunkFrames, chunkRows int) *fake {
	f := &fake{reads: map[[2]int]int{}}
	f.Stack = Stack{
		Frames: frames, Rows: rows, LineBytes: lineBytes, Used: span(0, frames), Read: f.read,
		ChunkFrames: chunkFrames, ChunkRows: chunkRows, ChunkBytes: chunkFrames * chunkRows * lineBytes,
	}
	return f
}

func (f *fake) read(dst []byte, frame, frames, row, rows int) error {
	chunks := map[[2]int]bool{}
	for i := range frames * rows {
		line, at := dst[i*f.LineBytes:][:f.LineBytes], [2]int{frame + i/rows, row + i%rows}
		binary.LittleEndian.PutUint32(line, mark(at[0], at[1]))
		copy(line[len(line)-4:], line[:4])
		chunks[[2]int{at[0] / f.ChunkFrames, at[1] / f.ChunkRows}] = true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for chunk := range chunks {
		f.reads[chunk]++
	}
	return nil
}

func (f *fake) mostReads() (most int) {
	for _, n := range f.reads {
		most = max(most, n)
	}
	return most
}

func (f *fake) check(t *testing.T, c *Cache, index int, frames, rows []int) {
	t.Helper()
	dst := make([]byte, len(frames)*len(rows)*f.LineBytes)
	if err := c.Read(t.Context(), dst, index, frames, rows); err != nil {
		t.Fatal(err)
	}
	for i := range len(frames) * len(rows) {
		line, want := dst[i*f.LineBytes:][:f.LineBytes], mark(frames[i/len(rows)], rows[i%len(rows)])
		if got := binary.LittleEndian.Uint32(line); got != want || binary.LittleEndian.Uint32(line[len(line)-4:]) != want {
			t.Fatalf("line %d of frames %v, rows %v is %#x, want %#x", i, frames, rows, got, want)
		}
	}
}

func span(first, end int) (values []int) {
	for i := first; i < end; i++ {
		values = append(values, i)
	}
	return values
}

// some returns all of the values or a random part, but never none.
func some(random *rand.Rand, values []int) []int {
	share := []float64{1, 1, 0.7, 0.2}[random.IntN(4)]
	kept := values[random.IntN(len(values))]
	return slices.DeleteFunc(slices.Clone(values), func(v int) bool { return v != kept && random.Float64() >= share })
}

// A survey, then slabs with a halo, of stacks whose frames are asked for in two groups, as flats and projections are.
func TestEachChunkIsReadOnce(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()
	spills := 0
	for trial := range 150 {
		rows := 1 + random.IntN(40)
		var fakes []*fake
		var stacks []Stack
		for range 2 {
			frames := 1 + random.IntN(30)
			chunk := func(size int) int { return []int{1, size, 1 + random.IntN(size)}[random.IntN(3)] }
			f := newFake(frames, rows, []int{8, 5000}[random.IntN(2)], chunk(frames), chunk(rows))
			f.Used = some(random, f.Used)
			fakes, stacks = append(fakes, f), append(stacks, f.Stack)
		}
		c := New(stacks, 1<<30)
		c.room = []int{0, 1 << 20, 1 << 30}[random.IntN(3)]
		c.SpillTo(dir, true)
		for i, f := range fakes {
			f.check(t, c, i, some(random, f.Used), some(random, span(0, rows)))
			f.check(t, c, i, some(random, f.Used), some(random, span(0, rows)))
		}
		job, slab, halo := some(random, span(0, rows)), 1+random.IntN(6), random.IntN(3)
		for first := 0; first < len(job); first += slab {
			top, next := max(first-halo, 0), min(max(first+slab-halo, 0), len(job)-1)
			c.Expect(job[top:], job[next:])
			slabRows := slices.Clone(job[top:min(first+slab+halo, len(job))])
			if trial%3 == 0 { // upside down, and with an edge repeated
				slices.Reverse(slabRows)
				slabRows = append(slabRows, job[top])
			}
			for i, f := range fakes {
				cut := random.IntN(len(f.Used) + 1)
				f.check(t, c, i, f.Used[cut:], slabRows)
				f.check(t, c, i, f.Used[:cut], slabRows)
			}
		}
		if most := max(fakes[0].mostReads(), fakes[1].mostReads()); most != 1 {
			t.Fatalf("trial %d: a chunk was read %d times", trial, most)
		}
		if left, err := os.ReadDir(dir); runtime.GOOS != "windows" && (err != nil || len(left) > 0) {
			t.Fatalf("the temporary file has a name: %v, %v", left, err)
		}
		spills += min(c.SpilledBytes(), 1)
		c.Close()
	}
	if spills < 20 {
		t.Errorf("only %d trials used the temporary file", spills)
	}
}

func TestLinesThatAreNotWantedAgainGoStraightToTheirPlace(t *testing.T) {
	f := newFake(50, 20, 64, 1, 1)
	dst := make([]byte, 50*4*64)
	f.Read = func(lines []byte, _, frames, _, rows int) error {
		if &lines[0] != &dst[0] || len(lines) != len(dst) {
			t.Errorf("%d frames of %d rows went through a buffer, or in pieces", frames, rows)
		}
		return nil
	}
	c := New([]Stack{f.Stack}, 1<<30)
	c.Expect(span(4, 20), span(8, 20))
	if err := c.Read(t.Context(), dst, 0, f.Used, span(4, 8)); err != nil || len(c.stacks[0].blocks) > 0 {
		t.Errorf("%d blocks were kept; error %v", len(c.stacks[0].blocks), err)
	}
}

func TestMemoryStaysWithinTheBudgetAtTenTimesTheRows(t *testing.T) {
	const budget = 12 << 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, rows := range []int{16, 160} {
		f := newFake(64, rows, 4096, 1, rows)
		dst := make([]byte, 64*4*4096)
		before := liveBytes()
		c := New([]Stack{f.Stack}, budget)
		c.SpillTo(t.TempDir(), true)
		for first := 0; first < rows; first += 4 {
			c.Expect(span(first, rows), nil)
			if err := c.Read(t.Context(), dst, 0, f.Used, span(first, first+4)); err != nil {
				t.Fatal(err)
			}
		}
		if held := liveBytes() - before; held > budget || f.mostReads() != 1 || c.SpilledBytes() > 0 != (rows == 160) {
			t.Errorf("%d rows: %d bytes held, %d spilled, %d reads of a chunk", rows, held, c.SpilledBytes(), f.mostReads())
		}
		c.Close()
		runtime.KeepAlive(dst)
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestATemporaryFileThatFails(t *testing.T) {
	f := newFake(4, 8, 16, 1, 8)
	c := New([]Stack{f.Stack}, 0)
	c.SpillTo(filepath.Join(t.TempDir(), "absent"), false)
	f.check(t, c, 0, f.Used, []int{0})
	f.check(t, c, 0, f.Used, []int{1})
	c.SpillTo(filepath.Join(t.TempDir(), "absent"), true)
	if err := c.Read(t.Context(), make([]byte, 64), 0, f.Used, []int{2}); !errors.Is(err, ErrTemporaryFile) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestNarrowChunksOfManyFramesAreReadInPasses(t *testing.T) {
	f := newFake(1000, 1000, 4096, 1000, 1000)
	f.ChunkBytes = 1000 * 1000 * 2
	if c := New([]Stack{f.Stack}, 1<<30); c.Passes() != 16 || c.stacks[0].tileBytes() > 1<<28 {
		t.Errorf("%d passes of %d bytes", c.Passes(), c.stacks[0].tileBytes())
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	f := newFake(4, 8, 16, 1, 8)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := New([]Stack{f.Stack}, 0).Read(ctx, make([]byte, 64), 0, f.Used, []int{2}); !errors.Is(err, context.Canceled) || len(f.reads) > 0 {
		t.Errorf("got %v after %d reads", err, len(f.reads))
	}
}

func TestDirBeside(t *testing.T) {
	t.Chdir(t.TempDir())
	if got := DirBeside("slices/not/yet/"); got != "." && !inMemory(".") {
		t.Errorf("got %q", got)
	}
	if got := DirBeside("/dev/shm/volume.h5"); runtime.GOOS == "linux" && got == "/dev/shm" {
		t.Errorf("got %q, which is in memory", got)
	}
}
