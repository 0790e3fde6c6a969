package volume

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// sinkWriter hands the slices to [Options.Sink]. Only a preview goes to the disk.
type sinkWriter[T Sample] struct {
	opts  Options
	shape []int
	cuts  *cuts[T]

	count, area, done int
}

func (o Options) checkSink(path string) error {
	switch {
	case path != "":
		return errors.New("both a path and a sink are given for the volume, want one of them")
	case o.Continues():
		return errors.New("resuming and shards need a folder as the output")
	}
	if err := arrayfile.CheckInputs(o.Inputs, o.Preview); err != nil {
		return err
	}
	return o.checkPreview()
}

func newSinkWriter[T Sample](shape []int, opts Options) (Writer[T], error) {
	if err := opts.Sink([]byte{}, 0, slices.Clone(shape)); err != nil {
		return nil, err
	}
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	w := &sinkWriter[T]{opts: opts, shape: shape, count: 1, area: height * width}
	if len(shape) == 3 {
		w.count = shape[0]
	}
	w.cuts = newCuts[T](w.count, height, width, opts)
	opts.progress(0, w.count)
	return w, nil
}

func (w *sinkWriter[T]) Missing() []int { return indexRange(0, w.count) }

func (w *sinkWriter[T]) Put(ctx context.Context, stack []T) error {
	if err := ctx.Err(); err != nil || len(stack) == 0 {
		return err
	}
	samples := unsafe.Slice((*byte)(unsafe.Pointer(&stack[0])), len(stack)*int(unsafe.Sizeof(stack[0])))
	if err := w.opts.Sink(samples, w.done, slices.Clone(w.shape)); err != nil {
		return err
	}
	for slice := range slices.Chunk(stack, w.area) {
		if w.opts.Preview != "" {
			w.cuts.add(w.done, slice)
		}
		w.done++
	}
	w.opts.progress(w.done, w.count)
	return nil
}

func (w *sinkWriter[T]) Commit(context.Context) (Outcome, error) {
	if w.opts.Preview == "" {
		return Outcome{}, nil
	}
	var batch atomicfile.Batch
	defer batch.Abort()
	if err := batch.Write(w.opts.Preview, w.opts.Force, w.cuts.draw); err != nil {
		return Outcome{}, err
	}
	return Outcome{}, batch.Commit()
}

func (*sinkWriter[T]) Abort() {}
