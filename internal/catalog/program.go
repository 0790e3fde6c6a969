package catalog

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
)

// Program is some calls, recorded in order, with a copy on the device of each of their host arrays. An array that
// several of them share has one copy, so a call may read what an earlier one wrote. It runs one job at a time.
type Program struct {
	ops                []Op // of each call
	program            *engine.Program
	uploads, downloads []mirror
	owned              []interface{ Close() } // tensors and plans
	// afterwards is the work of ops that run programs of their own. It comes after all recorded steps.
	afterwards []func(context.Context) error
}

// mirror is the device's copy of an argument.
type mirror struct {
	call     int
	argument string
	tensor   *engine.Tensor[byte]
}

// recording is what an entry records its op with.
type recording struct {
	*engine.Recorder
	Call
	ctx     context.Context
	program *Program
	tensors map[*Array]*engine.Tensor[byte]
}

// tensor returns an argument on the device. One that is absent gives nil, which an op takes as a wish for scratch.
func tensor[T engine.Element](r *recording, name string) *engine.Tensor[T] {
	array := r.Arrays[name]
	if array == nil {
		return nil
	}
	return engine.Reinterpret[T](r.tensors[array]).Reshape(array.Shape...)
}

func (r *recording) float(name string) *engine.Tensor[float32] { return tensor[float32](r, name) }

// Record checks some calls and makes their program. Of the arrays' data it reads only the tables.
func Record(ctx context.Context, dev *engine.Device, calls ...Call) (*Program, error) {
	p := new(Program)
	for _, c := range calls {
		op, err := find("op", c.Op, ops, Op.name)
		if err != nil {
			return nil, err
		}
		p.ops = append(p.ops, op)
	}
	return p.record(ctx, dev, calls)
}

// Record is the package's [Record] for one call of this op, which need not be in the catalog.
func (op Op) Record(ctx context.Context, dev *engine.Device, c Call) (*Program, error) {
	return (&Program{ops: []Op{op}}).record(ctx, dev, []Call{c})
}

// Unary returns an op from one array to another that is in no catalog, such as a direction of a plan.
// record is given their bytes.
func Unary(name string, output, input Argument, record func(r *engine.Recorder, dst, src *engine.Tensor[byte])) Op {
	return Op{Name: name, Outputs: []Argument{output}, Inputs: []Argument{input}, record: func(r *recording) {
		record(r.Recorder, r.tensors[r.Arrays[output.Name]], r.tensors[r.Arrays[input.Name]])
	}}
}

func (p *Program) record(ctx context.Context, dev *engine.Device, calls []Call) (*Program, error) {
	tensors := map[*Array]*engine.Tensor[byte]{}
	for i, c := range calls {
		if err := p.place(dev, i, c, tensors); err != nil {
			p.Close()
			return nil, err
		}
	}
	var err error
	p.program, err = dev.Record(func(r *engine.Recorder) {
		for i, c := range calls {
			p.ops[i].record(&recording{r, c, ctx, p, tensors})
		}
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// place checks a call's arrays, and finds a tensor for each that has none yet.
func (p *Program) place(dev *engine.Device, index int, c Call, tensors map[*Array]*engine.Tensor[byte]) error {
	op := p.ops[index]
	for _, argument := range op.Arguments() {
		if err := argument.check(c.Arrays[argument.Name]); err != nil {
			return fmt.Errorf("%s: %w", op.Name, err)
		}
	}
	for i, argument := range op.Arguments() {
		array := c.Arrays[argument.Name]
		if array == nil || argument.Table || tensors[array] != nil {
			continue
		}
		if array.Device != nil {
			tensors[array] = array.Device
			continue
		}
		size, err := array.Size()
		if err != nil {
			return fmt.Errorf("%s has %w", argument.Name, err)
		}
		if tensors[array], err = engine.Alloc[byte](dev, size); err != nil {
			return fmt.Errorf("%s, of shape %v: %w", argument.Name, array.Shape, err)
		}
		p.owned = append(p.owned, tensors[array])
		if m := (mirror{index, argument.Name, tensors[array]}); i < len(op.Outputs) {
			p.downloads = append(p.downloads, m)
		} else {
			p.uploads = append(p.uploads, m)
		}
	}
	return nil
}

// Run takes the host inputs of some calls through the device into their host outputs. The calls may differ from the
// recorded ones only in those arrays' data. No output is written until every input has been read, so they may overlap.
func (p *Program) Run(ctx context.Context, calls ...Call) error {
	for _, m := range p.uploads {
		if err := m.tensor.Write(ctx, calls[m.call].Arrays[m.argument].Data); err != nil {
			return err
		}
	}
	if err := p.program.Run(ctx); err != nil {
		return err
	}
	for _, work := range p.afterwards {
		if err := work(ctx); err != nil {
			return err
		}
	}
	for _, m := range p.downloads {
		if err := m.tensor.Read(ctx, calls[m.call].Arrays[m.argument].Data); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the program's memory, but not the arrays that were given on the device.
func (p *Program) Close() {
	p.program.Close()
	for _, owned := range p.owned {
		owned.Close()
	}
}
