package engine

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/scoria/scoria/vk"
)

// maxSteps bounds the host memory that one program can take.
const maxSteps = 1 << 18

// Recorder collects the steps of a program. It keeps the first error and ignores all steps after it.
// It is valid only inside the function given to [Device.Record], on one goroutine at a time.
type Recorder struct {
	dev       *Device
	err       error
	steps     []*step
	constants map[string]*allocation // by content
	images    []*programImage
	checks    []runCheck
	section   string
	alarms    *alarms // nil until a step needs one
}

type stepKind int

// The kinds of step, and what their uses are.
const (
	dispatchStep  stepKind = iota // the kernel's buffers
	indirectStep                  // those, and then the numbers of groups
	copyStep                      // the destination and the source
	zeroStep                      // the destination
	updateStep                    // the destination, which gets the value of a Param
	toImageStep                   // the source
	fromImageStep                 // the destination
)

// step is one command of a program.
type step struct {
	kind    stepKind
	name    string
	section string
	uses    []use
	images  []imageUse
	work    int

	kernel    *specialized
	groups    [3]int
	data      stepData // push constants, or the bytes of an update
	imageCopy *vk.BufferImageCopy

	// Set when the program is built, so that emitting the step allocates nothing.
	afterBarrier bool
	barrier      *barrier // nil if none goes before the step
	pipeline     *pipeline
	set          vk.DescriptorSet
	valuesAt     int // where the data is among a run's values, if it varies
	bufferCopy   *vk.BufferCopy
}

type use struct {
	region
	writes bool
}

// Device returns the device that the program is for.
func (r *Recorder) Device() *Device { return r.dev }

// Err returns the first error so far.
func (r *Recorder) Err() error { return r.err }

// Fail makes [Device.Record] return err, unless there was an earlier one. A nil err does nothing.
func (r *Recorder) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Section calls record, and labels the steps that it adds, so that a [Profile] can tell the parts of a chain
// apart. Where sections nest, the innermost counts.
func (r *Recorder) Section(name string, record func()) {
	outer := r.section
	r.section = name
	record()
	r.section = outer
}

func (r *Recorder) add(s *step) {
	s.section = r.section
	if len(r.steps) >= maxSteps {
		r.Fail(fmt.Errorf("%s: a program has at most %d steps", s.name, maxSteps))
	}
	if r.err == nil {
		r.steps = append(r.steps, s)
	}
}

// regionOf checks that this program may use a tensor.
func (r *Recorder) regionOf(t AnyTensor, writes bool) (region, error) {
	if err := usable(t); err != nil {
		return region{}, err
	}
	switch contents, _ := t.contents(); {
	case contents.memory.dev != r.dev:
		return region{}, errors.New("the tensor is on another device")
	case contents.memory.owner != nil && contents.memory.owner != r:
		return region{}, errors.New("the tensor is the scratch or constant of another program")
	case contents.memory.role == roleConstant && writes:
		return region{}, errors.New("the tensor is a constant, and would be written")
	default:
		return contents, nil
	}
}

// Copy records a copy between tensors that have the same element type and length, and do not overlap.
func (r *Recorder) Copy(dst, src AnyTensor) {
	r.Fail(wrap("Copy", r.checkedCopy(dst, src)))
}

func (r *Recorder) checkedCopy(dst, src AnyTensor) error {
	to, err := r.regionOf(dst, true)
	if err != nil {
		return fmt.Errorf("dst: %w", err)
	}
	from, err := r.regionOf(src, false)
	if err != nil {
		return fmt.Errorf("src: %w", err)
	}
	_, dstType := dst.contents()
	if _, srcType := src.contents(); dstType != srcType || to.size != from.size {
		return fmt.Errorf("dst is %v %v, but src is %v %v", dstType, dst.Shape(), srcType, src.Shape())
	}
	if to.overlaps(from) {
		return errors.New("dst and src overlap")
	}
	r.copy("copy", to, from)
	return nil
}

// copyWork is the cost of a byte in operations: devices do about 16 in the time that they move one.
const copyWork = 16

func (r *Recorder) copy(name string, dst, src region) {
	if src.size > 0 {
		r.add(&step{kind: copyStep, name: name, uses: []use{{dst, true}, {src, false}}, work: copyWork * src.size})
	}
}

// Zero records setting every byte of a tensor to zero.
func (r *Recorder) Zero(dst AnyTensor) {
	to, err := r.regionOf(dst, true)
	if err != nil {
		r.Fail(wrap("Zero", err))
		return
	}
	// A fill takes whole, aligned words. The ragged ends are copied.
	head := min(to.size, roundUp(to.start(), fillAlignment)-to.start())
	body := (to.size - head) / 4 * 4
	for _, end := range []region{to.part(0, head), to.part(head+body, to.size-head-body)} {
		if end.size > 0 {
			r.copy("zero", end, Constant(r, make([]byte, fillAlignment)).region.part(0, end.size))
		}
	}
	if body > 0 {
		r.add(&step{kind: zeroStep, name: "zero", uses: []use{{to.part(head, body), true}}, work: copyWork * body})
	}
}

// Split cuts n items into ranges [from, to) for an op whose tensors may be too large to bind whole.
// itemBytes gives the size of one item in each tensor. Every range fits [Limits.BindingBytes] and,
// where it can, starts on [Limits.BindingAlignment]. An item that is too large by itself comes alone.
func (r *Recorder) Split(n int, itemBytes ...int) iter.Seq2[int, int] {
	limits := r.dev.info.Limits
	most := max(1, limits.BindingBytes/4*4/slices.Max(append([]int{1}, itemBytes...)))
	multiple := 1
	for _, size := range itemBytes {
		for size*multiple%limits.BindingAlignment != 0 {
			multiple *= 2
		}
	}
	if n > most && most >= multiple {
		most -= most % multiple
	}
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && r.err == nil; from += most {
			if !yield(from, min(from+most, n)) {
				return
			}
		}
	}
}
