package graphcache

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// Type is an element type, by the name that NumPy and PyTorch give it.
type Type string

// The types. Go holds Float16 and BFloat16 as uint16.
const (
	Bool     Type = "bool"
	Int8     Type = "int8"
	Int16    Type = "int16"
	Int32    Type = "int32"
	Int64    Type = "int64"
	Uint8    Type = "uint8"
	Uint16   Type = "uint16"
	Uint32   Type = "uint32"
	Uint64   Type = "uint64"
	Float16  Type = "float16"
	BFloat16 Type = "bfloat16"
	Float32  Type = "float32"
	Float64  Type = "float64"
)

// Array is one-dimensional data of some [Type]. For Int32 it is an []int32, an *engine.Tensor[int32] or
// [Bytes], and so on. A call has copied a slice by the time it returns. A tensor is read where it lies.
type Array any

// Bytes is an [Array] of whichever type is wanted, as little-endian bytes. It suits callers that learn their
// types at run time.
type Bytes []byte

// element does for one Type what needs its Go type.
type element interface {
	size() int
	goType() reflect.Type
	isTensor(a Array) bool
	alloc(dev *engine.Device, n int) (engine.AnyTensor, error)
	view(t engine.AnyTensor, from, to int) engine.AnyTensor
	download(ctx context.Context, t engine.AnyTensor) (Array, error)
}

var elements = map[Type]element{
	Bool: typed[bool]{}, Int8: typed[int8]{}, Int16: typed[int16]{}, Int32: typed[int32]{}, Int64: typed[int64]{},
	Uint8: typed[uint8]{}, Uint16: typed[uint16]{}, Uint32: typed[uint32]{}, Uint64: typed[uint64]{},
	Float16: typed[uint16]{}, BFloat16: typed[uint16]{}, Float32: typed[float32]{}, Float64: typed[float64]{},
}

type typed[T engine.Element] struct{}

func (typed[T]) size() int { return int(unsafe.Sizeof(*new(T))) }

func (typed[T]) goType() reflect.Type { return reflect.TypeFor[T]() }

func (typed[T]) isTensor(a Array) bool {
	_, ok := a.(*engine.Tensor[T])
	return ok
}

func (typed[T]) alloc(dev *engine.Device, n int) (engine.AnyTensor, error) {
	return engine.Alloc[T](dev, n)
}

// view returns elements [from, to) of a tensor of any type.
func (typed[T]) view(t engine.AnyTensor, from, to int) engine.AnyTensor {
	return engine.Reinterpret[T](t).Slice(from, to)
}

func (typed[T]) download(ctx context.Context, t engine.AnyTensor) (Array, error) {
	return engine.Reinterpret[T](t).Download(ctx)
}

// argument is an Array that has been checked against its element type.
type argument struct {
	n      int
	host   []byte
	tensor engine.AnyTensor // nil for host data
}

// check accepts nil as an empty array.
func check(name string, a Array, e element) (argument, error) {
	if e.isTensor(a) {
		t := a.(engine.AnyTensor)
		if err := t.Err(); err != nil {
			return argument{}, fmt.Errorf("%s: %w", name, err)
		}
		if len(t.Shape()) != 1 {
			return argument{}, fmt.Errorf("%s has shape %v, want one dimension", name, t.Shape())
		}
		return argument{n: t.Len(), tensor: t}, nil
	}
	raw, isRaw := a.(Bytes)
	switch v := reflect.ValueOf(a); {
	case a == nil:
	case isRaw && len(raw)%e.size() != 0:
		return argument{}, fmt.Errorf("%s has %d bytes, want a multiple of %d", name, len(raw), e.size())
	case isRaw:
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == e.goType().Kind():
		raw = unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*e.size())
	default:
		return argument{}, fmt.Errorf("%s is of type %T, want a slice or a tensor of %v", name, a, e.goType())
	}
	return argument{n: len(raw) / e.size(), host: raw}, nil
}

// holdings are tensors that are freed together. After one fails to be made, no more are.
type holdings struct {
	dev     *engine.Device
	tensors []engine.AnyTensor
	err     error
}

func (h *holdings) hold(create func() (engine.AnyTensor, error)) engine.AnyTensor {
	if h.err != nil {
		return nil
	}
	t, err := create()
	if h.err = err; err != nil {
		return nil
	}
	h.tensors = append(h.tensors, t)
	return t
}

func (h *holdings) alloc(e element, n int) engine.AnyTensor {
	return h.hold(func() (engine.AnyTensor, error) { return e.alloc(h.dev, n) })
}

func (h *holdings) words(n int) *engine.Tensor[uint32] {
	return engine.Reinterpret[uint32](h.alloc(typed[uint32]{}, n))
}

// onDevice returns an argument's own tensor, or uploads it.
func (h *holdings) onDevice(ctx context.Context, a argument) engine.AnyTensor {
	if a.tensor != nil {
		return a.tensor
	}
	return h.hold(func() (engine.AnyTensor, error) { return engine.Upload(ctx, h.dev, a.host) })
}

func (h *holdings) close() {
	for _, t := range h.tensors {
		t.Close()
	}
	h.tensors = nil
}
