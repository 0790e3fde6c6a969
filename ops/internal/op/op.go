// Package op holds what every op family does alike: naming kernels and checking arguments.
package op

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/shaders"
)

// Kernel returns the built-in shader of a name such as "tomo/mask". See engine.Kernel for work and constants.
func Kernel(name string, work int, constants ...any) engine.Kernel {
	return engine.Kernel{Name: name, SPIRV: module(name), Work: work, Constants: constants}
}

// modules has one copy of each shader, which nobody writes. A copy for each dispatch would be most of a recording's cost.
var modules sync.Map

func module(name string) []byte {
	code, ok := modules.Load(name)
	if !ok {
		code, _ = modules.LoadOrStore(name, shaders.SPIRV(name))
	}
	return code.([]byte)
}

// NaNKernel is Kernel for a shader that decides by the bits of a result which may be NaN or infinite.
func NaNKernel(name string, work int, constants ...any) engine.Kernel {
	k := Kernel(name, work, constants...)
	k.PreserveNaN = true
	return k
}

// Call checks the arguments of one op, and reports failures to the recorder under the op's name.
type Call struct {
	r    *engine.Recorder
	name string
}

// Begin starts checking an op of a name such as "tomo.Filter".
func Begin(r *engine.Recorder, name string) Call { return Call{r, name} }

// Failed reports whether this or any earlier step has failed. An op then returns without recording.
func (c Call) Failed() bool { return c.r.Err() != nil }

// Fail records an error. A nil one does nothing.
func (c Call) Fail(err error) {
	if err != nil {
		c.r.Fail(fmt.Errorf("%s: %w", c.name, err))
	}
}

// Failf records a formatted error.
func (c Call) Failf(format string, args ...any) { c.Fail(fmt.Errorf(format, args...)) }

// Usable checks that an argument is not nil, closed or a bad view.
func (c Call) Usable(name string, t engine.AnyTensor) bool {
	if t == nil {
		c.Failf("%s: the tensor is nil", name)
	} else if err := t.Err(); err != nil {
		c.Failf("%s: %w", name, err)
	}
	return !c.Failed()
}

// Any stands for a dimension of any size in Shape.
const Any = -1

// Shape checks that an argument is usable and has the wanted shape, and returns that shape.
// After a failure it returns zeros of the wanted rank, so that checks can follow each other.
func (c Call) Shape(name string, t engine.AnyTensor, want ...int) []int {
	if !c.Usable(name, t) {
		return make([]int, len(want))
	}
	shape := t.Shape()
	matches := len(shape) == len(want)
	wanted := make([]string, len(want))
	for i, n := range want {
		wanted[i] = "any"
		if n != Any {
			wanted[i], matches = strconv.Itoa(n), matches && shape[i] == n
		}
	}
	if !matches {
		c.Failf("%s has shape %v, want [%s]", name, shape, strings.Join(wanted, " "))
		return make([]int, len(want))
	}
	return shape
}

// Apart checks that an output shares no memory with any of the other arguments.
func (c Call) Apart(name string, output engine.AnyTensor, others ...engine.AnyTensor) {
	for _, other := range others {
		if engine.Overlap(output, other) {
			c.Failf("%s overlaps another argument", name)
		}
	}
}

// Output checks a destination against its shape. For nil it returns scratch of that shape.
func Output[T engine.Element](c Call, name string, dst *engine.Tensor[T], shape ...int) *engine.Tensor[T] {
	if dst == nil {
		return engine.Scratch[T](c.r, shape...)
	}
	c.Shape(name, dst, shape...)
	return dst
}
