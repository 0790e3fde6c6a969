// Package catalog has one entry for each op: its name, arguments and options, how to record it, how to compare it
// with float64, and its self-checks and workloads. scoria selftest, scoria bench and scoria_call are loops over it.
//
// An entry registers itself from the file of its family. array.go, call.go and program.go take a call from host
// arrays to host arrays, and measure.go times a workload.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria/scoria/engine"
)

// Op is an entry.
type Op struct {
	Name string
	// Public says that C and Python can call it. The names of the op, its arguments and its options are then kept
	// for good.
	Public bool

	Outputs, Inputs []Argument
	// Options is the zero value of a struct whose JSON tags name the options, or nil.
	Options any

	// record adds the op's steps, once the arguments' types and ranks have been checked. It is nil for something
	// that is not one call, such as a cache.
	record func(r *recording)
	// compare returns the error against float64 of a call that has run. It may look at a sample of a large one,
	// and need know only the types and options that its checks and workloads use.
	compare func(c Call) float64

	checks []Check
	// workloads are at a scale, which multiplies the slices, rows, clouds or keys of each. One that is about a
	// single item stays as it is.
	workloads func(scale int) []Workload
}

// Argument describes one of an op's arrays.
type Argument struct {
	Name string
	// Dimensions, such as "B, C, N", fix the rank, or after "..., " the least rank. The op checks the sizes.
	Dimensions string
	Types      []Type // nil means float32
	Optional   bool
	// Table marks an input that is read on the host while the op is recorded. Other values need another program.
	Table bool
}

var ops []Op

func register(entries ...Op) { ops = append(ops, entries...) }

// Public lists the ops that C and Python can call.
func Public() []Op {
	return slices.DeleteFunc(slices.Clone(ops), func(op Op) bool { return !op.Public })
}

// ErrUnknown marks the name of an op, argument, option or workload that this version does not have.
var ErrUnknown = errors.New("unknown")

// find returns the item of a name, or an error that lists the names.
func find[T any](what, name string, items []T, nameOf func(T) string) (found T, err error) {
	for _, item := range items {
		if nameOf(item) == name {
			return item, nil
		}
	}
	var known []string
	for _, item := range items {
		known = append(known, nameOf(item))
	}
	if known == nil {
		return found, fmt.Errorf("%w %s %q, want none", ErrUnknown, what, name)
	}
	return found, fmt.Errorf("%w %s %q, want one of %s", ErrUnknown, what, name, strings.Join(known, ", "))
}

// Find returns a public op.
func Find(name string) (Op, error) { return find("op", name, Public(), Op.name) }

func (op Op) name() string { return op.Name }

// Check is one comparison with float64, small enough to take about a second on a software driver.
type Check struct {
	Name      string
	Tolerance float64
	// Run returns the error against the reference. The device is closed afterwards, so nothing needs freeing.
	// A failure that matches engine.ErrUnsupported counts as neither a pass nor a fail.
	Run func(ctx context.Context, dev *engine.Device) (float64, error)
}

// Checks lists the self-checks.
func Checks() (checks []Check) {
	for _, op := range ops {
		checks = append(checks, op.checks...)
	}
	return checks
}

// checkOf makes a check of some calls, which run as one program.
func checkOf(name string, tolerance float64, build func() []Call) Check {
	return Check{name, tolerance, func(ctx context.Context, dev *engine.Device) (float64, error) {
		c, err := caseOf(dev, build()...)
		if err != nil {
			return 0, err
		}
		if err := c.Run(ctx); err != nil {
			return 0, err
		}
		return c.RelativeError(), nil
	}}
}

// Workload is a named job to time. tools/peers times other libraries on those of the same names.
type Workload struct {
	Name  string
	About string // the sizes, in a few words
	Extra bool   // left out unless it is asked for by name

	// Amount is the work of one run, such that Amount per second is in Unit.
	Amount float64
	Unit   string

	// Bytes and Operations are the least that one run must move in the device's memory, with each input read and
	// each output written once, and the least arithmetic, with a multiply-add as two. Divided by the device's
	// limits, they bound its time from below.
	Bytes, Operations float64

	// Tolerance is the largest error that counts as right: that of the op's checks. Zero asks for an exact result.
	Tolerance float64

	// Prepare makes the inputs and any plan. The device is closed afterwards, so nothing needs freeing.
	Prepare func(ctx context.Context, dev *engine.Device) (Case, error)
}

// Case is a workload that is ready to run.
type Case struct {
	// Run goes from host arrays to host arrays.
	Run func(ctx context.Context) error
	// RelativeError compares the last run's output, or a spread sample of it, with float64.
	RelativeError func() float64
}

// caseOf makes a case of some calls, which run as one program. Its error is the worst of theirs.
func caseOf(dev *engine.Device, calls ...Call) (Case, error) {
	program, err := Record(context.Background(), dev, calls...)
	if err != nil {
		return Case{}, err
	}
	return Case{
		Run: func(ctx context.Context) error { return program.Run(ctx, calls...) },
		RelativeError: func() (worst float64) {
			for i, c := range calls {
				worst = max(worst, program.ops[i].compare(c))
			}
			return worst
		},
	}, nil
}

// MaxScale keeps the inputs of the reference workloads within a few GiB.
const MaxScale = 32

// Workloads lists every workload, at a scale from 1 to MaxScale.
func Workloads(scale int) (workloads []Workload) {
	for _, op := range ops {
		if op.workloads != nil {
			workloads = append(workloads, op.workloads(scale)...)
		}
	}
	return workloads
}

// Select returns the named workloads, or with no names all but the extra ones.
func Select(names []string, scale int) (selected []Workload, err error) {
	workloads := Workloads(scale)
	if len(names) == 0 {
		return slices.DeleteFunc(workloads, func(w Workload) bool { return w.Extra }), nil
	}
	for _, name := range names {
		w, err := find("workload", name, workloads, func(w Workload) string { return w.Name })
		if err != nil {
			return nil, err
		}
		selected = append(selected, w)
	}
	return selected, nil
}

// extra marks a workload as such.
func extra(w Workload) Workload {
	w.Extra = true
	return w
}
