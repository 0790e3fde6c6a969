package engine

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine/internal/spirv"
)

// Param is a value that may change from one run of a program to the next, with no new recording. T is a number,
// or an array or struct of them. The zero Param holds T's zero value, and must not be copied once it is in use.
//
// Give its address to [Recorder.Dispatch], as the push constants or as a field among them, or make a tensor of it
// with [Varying]. [Program.Run], [Program.Start] and both kinds of Encode take the value that it has when they are
// called, and put that in the command buffer. So a Set never reaches work that is already under way, however many
// frames are in flight. A Param belongs to no device, and any number of programs may share one.
type Param[T any] struct {
	mu    sync.Mutex
	value T
}

// Set sets the value for the runs that start from now on. All the steps of a run see the same one.
func (p *Param[T]) Set(value T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.value = value
}

// anyParam is a *Param of any type.
type anyParam interface {
	// storage is where the value lies, so it shows each later one too. It is read with the guard held.
	storage() reflect.Value
	guard() *sync.Mutex
}

func (p *Param[T]) storage() reflect.Value { return reflect.ValueOf(&p.value).Elem() }

func (p *Param[T]) guard() *sync.Mutex { return &p.mu }

var anyParamType = reflect.TypeFor[anyParam]()

// paramOf returns the *Param that v is, or nil. v may come from a field that is not exported.
func paramOf(v reflect.Value) anyParam {
	if v.Kind() != reflect.Pointer || v.IsNil() || !isParam(v.Type().Elem()) {
		return nil
	}
	return reflect.NewAt(v.Type().Elem(), v.UnsafePointer()).Interface().(anyParam)
}

// isParam tells a Param from a user's struct that embeds one, and so has its methods.
func isParam(t reflect.Type) bool {
	return t.PkgPath() == anyParamType.PkgPath() && reflect.PointerTo(t).Implements(anyParamType)
}

// maxVaryingBytes is the most that vkCmdUpdateBuffer takes.
const maxVaryingBytes = 65536

// Varying returns a scratch tensor that holds a Param's value in each run: for an op that takes a setting as
// a tensor, or for a uniform block that is too large for push constants. With no shape it has one dimension.
//
// The bytes are laid out as Go lays out T, and are at most 65,536. Every number in T must be an E, except that
// a tensor of uint32 takes any mix of uint32, int32 and float32. Fields named _ serve as padding.
func Varying[E float32 | float64 | int32 | uint32, T any](r *Recorder, p *Param[T], shape ...int) *Tensor[E] {
	size := int(reflect.TypeFor[T]().Size())
	shape, err := shapeOfData(size/sizeOf[E](), shape)
	if p == nil {
		err = errors.New("the Param is nil")
	} else if size == 0 || size%sizeOf[E]() != 0 || size > maxVaryingBytes {
		err = fmt.Errorf("%v takes %d bytes, want a multiple of %d up to %d", reflect.TypeFor[T](), size, sizeOf[E](), maxVaryingBytes)
	} else if typeErr := checkNumbers(reflect.TypeFor[T](), reflect.TypeFor[E]().Kind()); typeErr != nil {
		err = typeErr
	}
	if err != nil {
		r.Fail(wrap("Varying", err))
		return &Tensor[E]{err: err}
	}
	t := Scratch[E](r, shape...)
	whole := slot{param: p, raw: unsafe.Slice((*byte)(unsafe.Pointer(&p.value)), size)}
	r.add(&step{
		kind: updateStep, name: "varying", uses: []use{{t.region, true}}, work: copyWork * size,
		data: stepData{make([]byte, size), []slot{whole}},
	})
	return t
}

// checkNumbers checks that a type's bytes can be read as elements of a kind.
func checkNumbers(t reflect.Type, want reflect.Kind) error {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return checkNumbers(t.Elem(), want)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" {
				continue
			}
			if err := checkNumbers(field.Type, want); err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
	case kind != want && (want != reflect.Uint32 || kind != reflect.Int32 && kind != reflect.Float32):
		return fmt.Errorf("got a Go %v for a tensor of %v", kind, want)
	}
	return nil
}

// stepData is the bytes that a step puts in the command buffer, and the parts of them that come from Params.
type stepData struct {
	bytes []byte
	slots []slot
}

// slot is a place in a step's data for one number of a Param, or for all its bytes as they are.
type slot struct {
	param anyParam
	field spirv.Field
	value reflect.Value
	raw   []byte
}

// add encodes a push constant. One that lies in a Param gets a slot too.
func (d *stepData) add(n number, field spirv.Field) error {
	if n.param != nil {
		d.slots = append(d.slots, slot{param: n.param, field: field, value: n.value})
		n.param.guard().Lock()
		defer n.param.guard().Unlock()
	}
	return encodeScalar(d.bytes[field.Offset:], n.value, field.Type)
}

// paramPlan says how to gather the data of all the steps that vary into one array, a run's values.
type paramPlan struct {
	initial []byte
	slots   [][]slot // by Param, with offsets in the whole array
}

func planParams(steps []*step) (plan paramPlan) {
	indices := map[anyParam]int{}
	for _, s := range steps {
		if len(s.data.slots) == 0 {
			continue
		}
		s.valuesAt = len(plan.initial)
		plan.initial = append(plan.initial, s.data.bytes...)
		for _, place := range s.data.slots {
			index, known := indices[place.param]
			if !known {
				index, indices[place.param] = len(plan.slots), len(plan.slots)
				plan.slots = append(plan.slots, nil)
			}
			place.field.Offset += s.valuesAt
			plan.slots[index] = append(plan.slots[index], place)
		}
	}
	return plan
}

// snapshot returns the values for a run that starts now. It reuses the memory of spare.
func (plan *paramPlan) snapshot(spare []byte) ([]byte, error) {
	values := spare[:0]
	values = append(values, plan.initial...)
	for _, slots := range plan.slots {
		if err := fillSlots(values, slots); err != nil {
			return values, err
		}
	}
	return values, nil
}

// fillSlots reads one Param, and holds it meanwhile so that every slot gets the same value.
func fillSlots(values []byte, slots []slot) error {
	guard := slots[0].param.guard()
	guard.Lock()
	defer guard.Unlock()
	for i := range slots {
		s := &slots[i]
		if s.raw != nil {
			copy(values[s.field.Offset:], s.raw)
		} else if err := encodeScalar(values[s.field.Offset:], s.value, s.field.Type); err != nil {
			return fmt.Errorf("the Param for push constant %s: %w", s.field.Member, err)
		}
	}
	return nil
}
