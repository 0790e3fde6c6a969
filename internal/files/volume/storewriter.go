package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/parallel"
)

// maxCoders is how many chunks are compressed at once. Each takes up to 20 MB.
const maxCoders = 6

// storeWriter fills one shard's share of a store, and the part of the pyramid that stands on it.
type storeWriter[T Sample] struct {
	store
	opts       Options
	first, end int
	wanted     []int
	done       int
	coders     []chunkCoder[T]
}

func openStore[T Sample](dir string, record Record, opts Options) (Writer[T], Record, error) {
	record.Parameters = maps.Clone(record.Parameters)
	record.Parameters["container"] = zarrContainer
	f, err := newFolder(dir, record)
	if err != nil {
		return nil, record, err
	}
	if f.kind() == sweepJob {
		return nil, record, fmt.Errorf("cannot write a sweep to %s: OME-Zarr holds a volume, so use a folder or a file", dir)
	}
	if f, err = f.open(opts); err != nil {
		return nil, record, err
	}
	w := &storeWriter[T]{store: newStore(f), opts: opts}
	w.coders = make([]chunkCoder[T], min(runtime.GOMAXPROCS(0)+1, maxCoders))
	w.first, w.end = share(f.count(), opts.Shard, max(opts.Shards, 1))
	w.wanted = w.missingPlanes(0, w.first, w.end)
	opts.progress(0, len(w.wanted))
	return w, f.record, nil
}

func (w *storeWriter[T]) Missing() []int { return w.wanted }

func (w *storeWriter[T]) Put(ctx context.Context, stack []T) error {
	area := w.SliceShape[0] * w.SliceShape[1]
	if len(stack)%area != 0 || len(stack)/area > len(w.wanted)-w.done {
		return fmt.Errorf("cannot write %s: got %d values, want up to %d slices of %d", w.dir, len(stack), len(w.wanted)-w.done, area)
	}
	planes := w.wanted[w.done:][:len(stack)/area]
	err := w.writePlanes(ctx, 0, planes, func(k *chunkCoder[T], c chunk) error {
		k.cut(w.store, c, stack[slices.Index(planes, c.z)*area:][:area])
		return nil
	})
	if err != nil {
		return err
	}
	w.done += len(planes)
	w.opts.progress(w.done, len(w.wanted))
	return nil
}

// writePlanes writes their missing chunks side by side. fill gives a coder the values of one.
func (w *storeWriter[T]) writePlanes(ctx context.Context, level int, planes []int, fill func(*chunkCoder[T], chunk) error) error {
	var chunks []chunk
	for _, z := range planes {
		chunks = append(chunks, slices.DeleteFunc(w.chunks(level, z), w.hasChunk)...)
	}
	for _, c := range chunks {
		if path := w.file(c.name()); chunkOrigin(path) == foreign {
			if err := w.opts.setAside(path); err != nil {
				return err
			}
		}
	}
	return parallel.Each(len(chunks), len(w.coders), func(worker, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := fill(&w.coders[worker], chunks[i])
		if err == nil {
			err = w.writeChunk(&w.coders[worker], chunks[i])
		}
		if err != nil {
			return cmp.Or(w.checkRecordStands(), err) // a job that replaced this one removes files
		}
		return nil
	})
}

func (w *storeWriter[T]) writeChunk(k *chunkCoder[T], c chunk) error {
	path := w.file(c.name())
	dir, _ := filepath.Split(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	batch := atomicfile.Batch{LeaveFolderUnsynced: true} // a chunk that loses its name in a power cut is made again
	defer batch.Abort()
	if err := batch.Write(path, true, func(file io.Writer) error { return k.encode(file, w.digest(c)) }); err != nil {
		return err
	}
	if err := w.checkRecordStands(); err != nil {
		return err
	}
	// A twin of this shard that finished first clears the hidden file away.
	if err := batch.Commit(); err != nil && (!errors.Is(err, fs.ErrNotExist) || !w.hasChunk(c)) {
		return err
	}
	return nil
}

// Commit builds the pyramid. The run that finds it complete adds the metadata, so no reader takes a store with holes
// for a whole one.
func (w *storeWriter[T]) Commit(ctx context.Context) (Outcome, error) {
	lost := w.missingPlanes(0, w.first, w.end)
	if err := w.checkRecordStands(); err != nil {
		return Outcome{}, err
	}
	if len(lost) > 0 {
		return Outcome{}, fmt.Errorf("a chunk in %s was removed or replaced while the job ran", w.file(fmt.Sprint("0/", lost[0])))
	}
	if err := w.buildPyramid(ctx); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{
		Kept:    w.end - w.first - len(w.wanted),
		Missing: len(w.missingPlanes(0, 0, w.first)) + len(w.missingPlanes(0, w.end, w.count())),
	}
	if outcome.Missing > 0 || len(w.missingPlaneNames()) > 0 {
		return outcome, nil
	}
	for _, d := range slices.DeleteFunc(w.documents(), w.hasDocument) {
		if err := w.checkRecordStands(); err != nil {
			return Outcome{}, err
		}
		if err := atomicfile.Write(w.file(d.name), true, writeJSON(d.value)); err != nil {
			return Outcome{}, err
		}
	}
	if w.opts.Preview == "" {
		return outcome, nil
	}
	return outcome, w.drawPreview(ctx)
}

// buildPyramid makes each plane over this share whose two below are there. Where one of those is another shard's,
// whichever of the two shards comes later finds both.
func (w *storeWriter[T]) buildPyramid(ctx context.Context) error {
	for level := 0; level < len(w.levels) && w.first < w.end; level++ {
		first, end := w.first>>level, (w.end-1)>>level+1
		if level > 0 {
			ready := slices.DeleteFunc(w.missingPlanes(level, first, end), func(z int) bool {
				return len(w.missingPlanes(level-1, 2*z, min(2*z+2, w.levels[level-1][0]))) > 0
			})
			halve := func(k *chunkCoder[T], c chunk) error { return k.halve(w.store, c) }
			if err := w.writePlanes(ctx, level, ready, halve); err != nil {
				return err
			}
		}
		for z := first; z < end; z++ {
			w.removePartials(level, z)
		}
	}
	return nil
}

// removePartials clears away what killed runs left of a plane's finished chunks. Such files do no harm, so neither
// does a failure here.
func (w *storeWriter[T]) removePartials(level, z int) {
	for _, c := range w.chunks(level, z) {
		dir, base := filepath.Split(w.file(c.name()))
		names, _ := listFolder(dir)
		for _, name := range names {
			if target, _ := atomicfile.PartialOf(name); target == base && w.hasChunk(c) {
				os.Remove(inside(dir, name))
			}
		}
	}
}

// Abort keeps the finished chunks, for a later run to continue from.
func (w *storeWriter[T]) Abort() {}

// drawPreview reads back the chunks that the three cuts go through.
func (w *storeWriter[T]) drawPreview(ctx context.Context) error {
	height, width := w.SliceShape[0], w.SliceShape[1]
	cuts, slice := newCuts[T](w.count(), height, width, w.opts), make([]T, height*width)
	for z := range w.count() {
		for _, c := range w.chunks(0, z) {
			if z != cuts.middle && c.y != height/2/chunkSide && c.x != width/2/chunkSide {
				continue
			}
			if err := cmp.Or(ctx.Err(), w.coders[0].read(w.store, c)); err != nil {
				return err
			}
			w.coders[0].paste(w.store, c, slice)
		}
		cuts.add(z, slice)
	}
	return atomicfile.Write(w.opts.Preview, w.opts.Force || w.opts.Continues(), cuts.draw)
}
