package engine

// Footprint is the device memory that a program holds, besides the tensors that it is given.
type Footprint struct {
	ScratchBytes  int // at the busiest step, with what is lost between tensors
	ConstantBytes int // with the words of its checks
}

// Bytes returns the sum.
func (f Footprint) Bytes() int { return f.ScratchBytes + f.ConstantBytes }

// Measure calls build as [Device.Record] does, and returns the same errors of its steps, but compiles and
// allocates nothing. Inputs and outputs can be stood in for by [Placeholder].
func (d *Device) Measure(build func(r *Recorder)) (Footprint, error) {
	recorded, err := d.collect("Measure", build)
	if err != nil {
		return Footprint{}, err
	}
	var f Footprint
	for _, a := range packScratch(recorded.steps, d.info.Limits.TensorBytes) {
		f.ScratchBytes += a.size
	}
	for _, a := range recorded.constants {
		f.ConstantBytes += a.reserved()
	}
	for _, c := range recorded.checks {
		f.ConstantBytes += c.copy.reserved()
	}
	return f, nil
}

// Placeholder returns a tensor with no memory, which stands under [Device.Measure] for one from [Alloc].
// It is not counted, and [Device.Record] refuses a step that uses it.
func Placeholder[T Element](r *Recorder, shape ...int) *Tensor[T] {
	t := unplaced[T](r.dev, shape)
	if t.err != nil {
		r.Fail(wrap("Placeholder", t.err))
	} else {
		t.region.memory.owner, t.region.memory.role = r, rolePlaceholder
	}
	return t
}
