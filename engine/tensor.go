package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Element is a type that a tensor can hold. A shader reads those under four bytes out of uint words.
type Element interface {
	~bool | ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Tensor is a row-major array in a device's memory, or a view of part of one.
type Tensor[T Element] struct {
	region region
	shape  []int
	err    error // why this view could not be made
}

// AnyTensor is a *[Tensor] of any element type. Among the arguments of a kernel, it may also be an [Image].
type AnyTensor interface {
	Shape() []int
	Len() int
	Err() error
	Close()
	contents() (region, reflect.Type)
}

// Alloc returns a tensor of zeros. With no shape it holds one element.
func Alloc[T Element](d *Device, shape ...int) (*Tensor[T], error) {
	t, err := newTensor[T](d, shape, d.zero)
	return t, wrap("Alloc", err)
}

// Upload returns a tensor that holds a copy of data. With no shape it has one dimension.
func Upload[T Element](ctx context.Context, d *Device, data []T, shape ...int) (*Tensor[T], error) {
	shape, err := shapeOfData(len(data), shape)
	if err != nil {
		return nil, wrap("Upload", err)
	}
	t, err := newTensor[T](d, shape, func(r region) error { return d.write(ctx, r, bytesOf(data)) })
	return t, wrap("Upload", err)
}

func newTensor[T Element](d *Device, shape []int, fill func(region) error) (*Tensor[T], error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.calls.Done()
	t := unplaced[T](d, shape)
	if t.err != nil {
		return nil, t.err
	}
	if err := d.memory.place(t.region.memory, d.tensorPurpose()); err != nil {
		return nil, err
	}
	if err := fill(t.region); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// unplaced returns a tensor that has no memory yet.
func unplaced[T Element](d *Device, shape []int) *Tensor[T] {
	count, err := countElements(shape)
	if err != nil {
		return &Tensor[T]{err: err}
	}
	size := count * sizeOf[T]()
	if limit := d.info.Limits.TensorBytes; size > limit {
		return &Tensor[T]{err: fmt.Errorf("%w: shape %v takes %d bytes, at most %d in one tensor: work on smaller pieces",
			ErrOutOfMemory, shape, size, limit)}
	}
	return &Tensor[T]{region: (&allocation{dev: d, size: size}).whole(), shape: slices.Clone(shape)}
}

// maxElements keeps every product of dimensions and element sizes far from overflow.
const maxElements = 1 << 48

func countElements(shape []int) (int, error) {
	count := 1
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("shape %v has a negative dimension", shape)
		}
		if n > maxElements/count {
			return 0, fmt.Errorf("shape %v has more than %d elements", shape, maxElements)
		}
		count *= max(n, 1)
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return count, nil
}

func shapeOfData(length int, shape []int) ([]int, error) {
	if len(shape) == 0 {
		return []int{length}, nil
	}
	count, err := countElements(shape)
	if err == nil && count != length {
		err = fmt.Errorf("shape %v has %d elements, but the data has %d", shape, count, length)
	}
	return shape, err
}

func sizeOf[T Element]() int { return int(unsafe.Sizeof(*new(T))) }

func bytesOf[T Element](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*sizeOf[T]())
}

// Shape returns a copy of the dimensions, slowest first.
func (t *Tensor[T]) Shape() []int {
	if t == nil {
		return nil
	}
	return slices.Clone(t.shape)
}

// Len returns the number of elements.
func (t *Tensor[T]) Len() int {
	if t == nil {
		return 0
	}
	return t.region.size / sizeOf[T]()
}

// Err returns why the tensor cannot be used, if it is nil, closed or a view that was out of range.
func (t *Tensor[T]) Err() error {
	switch {
	case t != nil && t.err != nil:
		return t.err
	case t == nil || t.region.memory == nil:
		return errors.New("the tensor is nil")
	}
	d := t.region.memory.dev
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || t.region.memory.closed {
		return fmt.Errorf("tensor: %w", ErrClosed)
	}
	return nil
}

func (t *Tensor[T]) contents() (region, reflect.Type) { return t.region, reflect.TypeFor[T]() }

// Write copies src, which must have Len elements, into the tensor. src is free for reuse on return.
// On a GPU, Write and Read are fastest with a slice from [AllocMapped].
func (t *Tensor[T]) Write(ctx context.Context, src []T) error {
	return wrap("Tensor.Write", t.transfer(ctx, src, (*Device).write))
}

// Read copies the tensor into dst, which must have Len elements.
func (t *Tensor[T]) Read(ctx context.Context, dst []T) error {
	return wrap("Tensor.Read", t.transfer(ctx, dst, (*Device).read))
}

// Download returns the tensor's elements in a new slice.
func (t *Tensor[T]) Download(ctx context.Context) ([]T, error) {
	data := make([]T, t.Len())
	if err := t.Read(ctx, data); err != nil {
		return nil, err
	}
	return data, nil
}

func (t *Tensor[T]) transfer(ctx context.Context, data []T, move func(*Device, context.Context, region, []byte) error) error {
	if err := t.Err(); err != nil {
		return err
	}
	if t.region.memory.owner != nil {
		return errors.New("the host cannot reach a program's scratch or constants: copy them to a tensor from Alloc")
	}
	if len(data) != t.Len() {
		return fmt.Errorf("the slice has %d elements, want %d for shape %v", len(data), t.Len(), t.shape)
	}
	d := t.region.memory.dev
	if err := d.enter(); err != nil {
		return err
	}
	defer d.calls.Done()
	return move(d, ctx, t.region, bytesOf(data))
}

// Close waits for the jobs that use the tensor, and frees the memory that it shares with all its views.
// It does nothing to a nil or closed tensor, or to a program's scratch and constants.
func (t *Tensor[T]) Close() {
	if t == nil || t.region.memory == nil || t.region.memory.owner != nil {
		return
	}
	a := t.region.memory
	a.dev.release(&a.lifetime, func() {
		a.host.Lock()
		defer a.host.Unlock()
		a.dev.memory.free(a)
	})
}
