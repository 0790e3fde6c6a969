package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Slice returns a view of indices [from, to) of the first dimension.
func (t *Tensor[T]) Slice(from, to int) *Tensor[T] {
	if err := t.Err(); err != nil {
		return &Tensor[T]{err: err}
	}
	if len(t.shape) == 0 || from < 0 || from > to || to > t.shape[0] {
		return &Tensor[T]{err: fmt.Errorf("view [%d:%d] is outside shape %v", from, to, t.shape)}
	}
	stride := t.region.size / max(t.shape[0], 1)
	return &Tensor[T]{
		region: t.region.part(from*stride, (to-from)*stride),
		shape:  slices.Concat([]int{to - from}, t.shape[1:]),
	}
}

// Index returns a view of one index of the first dimension, without that dimension.
func (t *Tensor[T]) Index(i int) *Tensor[T] {
	view := t.Slice(i, i+1)
	if view.err == nil {
		view.shape = view.shape[1:]
	}
	return view
}

// Reshape returns a view of the same elements in another shape. One dimension may be -1, to be worked out.
func (t *Tensor[T]) Reshape(shape ...int) *Tensor[T] {
	if err := t.Err(); err != nil {
		return &Tensor[T]{err: err}
	}
	full := slices.Clone(shape)
	if free := slices.Index(full, -1); free >= 0 {
		full[free] = 1
		rest, _ := countElements(full)
		full[free] = t.Len() / max(rest, 1)
	}
	if count, err := countElements(full); err != nil || count != t.Len() {
		return &Tensor[T]{err: cmp.Or(err, fmt.Errorf("cannot view shape %v as %v", t.shape, shape))}
	}
	return &Tensor[T]{region: t.region, shape: full}
}

// Reinterpret returns a one-dimensional view of the same bytes as elements of type U.
func Reinterpret[U Element](t AnyTensor) *Tensor[U] {
	if err := usable(t); err != nil {
		return &Tensor[U]{err: err}
	}
	r, _ := t.contents()
	if size := sizeOf[U](); r.size%size != 0 {
		return &Tensor[U]{err: fmt.Errorf("cannot view %d bytes as %v, which takes %d", r.size, reflect.TypeFor[U](), size)}
	}
	return &Tensor[U]{region: r, shape: []int{r.size / sizeOf[U]()}}
}

// Overlap reports whether two tensors share any memory.
func Overlap(a, b AnyTensor) bool {
	if usable(a) != nil || usable(b) != nil {
		return false
	}
	first, _ := a.contents()
	second, _ := b.contents()
	return first.overlaps(second)
}

// usable is Err for an interface that may itself be nil, or hold an image.
func usable(t AnyTensor) error {
	if t == nil {
		t = (*Tensor[uint8])(nil)
	}
	if _, isImage := imageOf(t); isImage {
		return errors.New("got an image, want a tensor: CopyFromImage and CopyToImage go between the two")
	}
	return t.Err()
}
