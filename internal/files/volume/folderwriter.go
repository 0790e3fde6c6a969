package volume

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/parallel"
)

// maxWriters is how many slices are written at once. They mostly wait for the disk, so it can exceed the cores.
const maxWriters = 16

// folderWriter fills one shard's share of a folder.
type folderWriter[T Sample] struct {
	folder
	opts            Options
	version, device string // of this run, which need not be the first
	first, end      int
	wanted          []int
	done            int
}

func openFolder[T Sample](dir string, record Record, opts Options) (Writer[T], Record, error) {
	f, err := newFolder(dir, record)
	if err != nil {
		return nil, record, err
	}
	for i := 1; i < len(f.Sweep); i++ {
		if f.name(i) <= f.name(i-1) {
			return nil, record, fmt.Errorf("the sweep goes from %g to %g, want it to rise by at least 0.01", f.Sweep[i-1], f.Sweep[i])
		}
	}
	if f, err = f.open(opts); err != nil {
		return nil, record, err
	}

	w := &folderWriter[T]{folder: f, opts: opts, version: record.Version, device: record.Device}
	w.first, w.end = share(f.count(), opts.Shard, max(opts.Shards, 1))
	w.wanted = f.missing(w.first, w.end)
	if err := w.setForeignAside(); err != nil {
		return nil, record, err
	}
	opts.progress(0, len(w.wanted))
	return w, f.record, nil
}

// open makes the folder if need be, and claims it.
func (f folder) open(opts Options) (folder, error) {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return f, err
	}
	// A path with ".." in it may lead somewhere only now.
	if err := opts.checkFolderApart(f.dir); err != nil {
		return f, err
	}
	return f.claim(opts)
}

// share returns one of several runs of [0, count) whose lengths differ by at most 1.
func share(count, part, parts int) (first, end int) {
	start := func(part int) int { return part*(count/parts) + min(part, count%parts) }
	return start(part), start(part + 1)
}

// setForeignAside renames the files that no job wrote, and that a missing slice would replace.
func (w *folderWriter[T]) setForeignAside() error {
	for _, index := range w.wanted {
		if originOf(w.path(index)) != foreign {
			continue
		}
		if err := w.opts.setAside(w.path(index)); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) setAside(path string) error {
	aside := path + ".other-" + rand.Text()[:6]
	err := os.Rename(path, aside)
	if err == nil && o.SetAside != nil {
		o.SetAside(aside)
	}
	return err
}

func (w *folderWriter[T]) Missing() []int { return w.wanted }

// Put writes and flushes slices side by side, and then names them in order.
func (w *folderWriter[T]) Put(ctx context.Context, stack []T) error {
	area := w.SliceShape[0] * w.SliceShape[1]
	if len(stack)%area != 0 || len(stack)/area > len(w.wanted)-w.done {
		return fmt.Errorf("cannot write %s: got %d values, want up to %d slices of %d", w.dir, len(stack), len(w.wanted)-w.done, area)
	}
	indices := w.wanted[w.done:][:len(stack)/area]
	staged := make([]atomicfile.Batch, len(indices))
	defer func() {
		for i := range staged {
			staged[i].Abort()
		}
	}()

	err := parallel.Each(len(indices), maxWriters, func(_, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.stage(&staged[i], indices[i], stack[i*area:][:area])
	})
	if err != nil {
		return err
	}
	for i, index := range indices {
		if err := cmp.Or(ctx.Err(), w.checkRecordStands()); err != nil {
			return err
		}
		if err := w.publish(&staged[i], index); err != nil {
			return err
		}
		w.done++
		w.opts.progress(w.done, len(w.wanted))
	}
	return nil
}

// stage writes a slice under a hidden name.
func (w *folderWriter[T]) stage(batch *atomicfile.Batch, index int, slice []T) error {
	mark := w.mark(index)
	mark["version"], mark["device"] = w.version, w.device
	batch.LeaveFolderUnsynced = true // a slice that loses its name in a power cut is made again
	return arrayfile.Write(w.path(index), slice, w.SliceShape, arrayfile.CreateOptions{Force: true, Metadata: mark, Batch: batch})
}

func (w *folderWriter[T]) publish(batch *atomicfile.Batch, index int) error {
	err := batch.Commit()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The hidden file was cleared away: by a twin of this shard that finished first, or by a job that replaced this.
	if w.has(index) {
		return nil
	}
	return cmp.Or(w.checkRecordStands(), err)
}

func (w *folderWriter[T]) Commit(ctx context.Context) (Outcome, error) {
	lost := w.missing(w.first, w.end)
	if err := w.checkRecordStands(); err != nil {
		return Outcome{}, err
	}
	if len(lost) > 0 {
		return Outcome{}, fmt.Errorf("%s was removed or replaced while the job ran", w.path(lost[0]))
	}
	w.removePartials()
	atomicfile.SyncFolder(w.dir)
	outcome := Outcome{
		Kept:    w.end - w.first - len(w.wanted),
		Missing: len(w.missing(0, w.first)) + len(w.missing(w.end, w.count())),
	}
	if outcome.Missing > 0 || w.opts.Preview == "" {
		return outcome, nil
	}
	return outcome, w.drawPreview(ctx)
}

// Abort keeps the finished slices, for a later run to continue from.
func (w *folderWriter[T]) Abort() {}

// removePartials clears away what killed runs left of this share's slices, which must all be finished.
// Such files do no harm, so neither does a failure here.
func (w *folderWriter[T]) removePartials() {
	finished := w.names(w.first, w.end)
	names, _ := listFolder(w.dir)
	for _, name := range names {
		if target, _ := atomicfile.PartialOf(name); finished[target] {
			os.Remove(inside(w.dir, name))
		}
	}
}

// drawPreview reads the slices back, since other runs may have made some.
func (w *folderWriter[T]) drawPreview(ctx context.Context) error {
	cuts := newCuts[float32](w.count(), w.SliceShape[0], w.SliceShape[1], w.opts)
	for index := range w.count() {
		slice, _, err := arrayfile.ReadFile[float32](w.path(index))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		cuts.add(index, slice)
	}
	return atomicfile.Write(w.opts.Preview, w.opts.Force || w.opts.Continues(), cuts.draw)
}
