package volume

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// fileWriter writes one array file, which appears together with its sidecar and preview or not at all.
type fileWriter[T Sample] struct {
	opts     Options
	metadata arrayfile.Metadata
	sidecar  string
	batch    atomicfile.Batch
	array    *arrayfile.Writer[T]
	cuts     *cuts[T]

	count, area, done int
}

func createFile[T Sample](path, sidecar string, shape []int, metadata arrayfile.Metadata, opts Options) (Writer[T], error) {
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	w := &fileWriter[T]{opts: opts, metadata: metadata, sidecar: sidecar, count: 1, area: height * width}
	if len(shape) == 3 {
		w.count = shape[0]
	}
	w.cuts = newCuts[T](w.count, height, width, opts)
	var err error
	w.array, err = arrayfile.Create[T](path, shape, arrayfile.CreateOptions{Force: opts.Force, Metadata: metadata, Batch: &w.batch})
	if err != nil {
		return nil, err
	}
	opts.progress(0, w.count)
	return w, nil
}

func (w *fileWriter[T]) Missing() []int { return indexRange(0, w.count) }

func (w *fileWriter[T]) Put(ctx context.Context, stack []T) error {
	for slice := range slices.Chunk(stack, w.area) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.array.Append(slice); err != nil {
			return err
		}
		if w.opts.Preview != "" {
			w.cuts.add(w.done, slice)
		}
		w.done++
		w.opts.progress(w.done, w.count)
	}
	return nil
}

func (w *fileWriter[T]) Commit(context.Context) (Outcome, error) {
	defer w.Abort()
	if err := w.array.Commit(); err != nil {
		return Outcome{}, err
	}
	if w.sidecar != "" {
		if err := w.batch.Write(w.sidecar, w.opts.Force || isSidecar(w.sidecar), writeJSON(w.metadata)); err != nil {
			return Outcome{}, err
		}
	}
	if w.opts.Preview != "" {
		if err := w.batch.Write(w.opts.Preview, w.opts.Force, w.cuts.draw); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, w.batch.Commit()
}

func (w *fileWriter[T]) Abort() { w.batch.Abort() }

// sidecarOf names the file for the record of an NPY file, which has no room for it. Other formats need none.
func sidecarOf(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		return path + ".json"
	}
	return ""
}

// isSidecar reports whether a file holds a record. One whose array was deleted is replaced without force.
func isSidecar(path string) bool {
	text, err := os.ReadFile(path)
	var r Record
	return err == nil && json.Unmarshal(text, &r) == nil && r.FormatVersion > 0 && r.RunID != ""
}
