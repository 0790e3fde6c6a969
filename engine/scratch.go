package engine

import (
	"context"
	"slices"

	"github.com/scoria/scoria/engine/internal/suballoc"
)

// Scratch returns a tensor for the steps of one program. It holds memory only from the first step that uses
// it to the last, so a long chain needs no more than its busiest step. It starts each run with arbitrary
// contents.
func Scratch[T Element](r *Recorder, shape ...int) *Tensor[T] {
	t := unplaced[T](r.dev, shape)
	if t.err != nil {
		r.Fail(wrap("Scratch", t.err))
	} else {
		t.region.memory.owner, t.region.memory.role = r, roleScratch
	}
	return t
}

// Constant returns a read-only tensor for the steps of one program, which holds a copy of data.
// With no shape it has one dimension. Equal constants in a program share their memory.
func Constant[T Element](r *Recorder, data []T, shape ...int) *Tensor[T] {
	shape, err := shapeOfData(len(data), shape)
	t := &Tensor[T]{err: err}
	if err == nil {
		t = unplaced[T](r.dev, shape)
	}
	if t.err != nil {
		r.Fail(wrap("Constant", t.err))
	} else if same := r.constants[string(bytesOf(data))]; same != nil {
		t.region.memory = same
	} else {
		t.region.memory.owner, t.region.memory.role = r, roleConstant
		r.constants[string(bytesOf(data))] = t.region.memory
	}
	return t
}

func (p *Program) uploadConstants(constants map[string]*allocation) error {
	d := p.dev
	for content, a := range constants {
		if err := d.memory.place(a, d.tensorPurpose()); err != nil {
			return err
		}
		p.owned = append(p.owned, a)
		if err := d.write(context.Background(), a.whole(), []byte(content)); err != nil {
			return err
		}
		if d.uploads.queue != d.work { // a run waits only for the copies into the user's tensors
			if err := d.await(context.Background(), a.lastJob); err != nil {
				return err
			}
		}
	}
	return nil
}

// placeScratch gives each scratch tensor a place in one of the program's arenas.
func (p *Program) placeScratch() error {
	d := p.dev
	for _, a := range packScratch(p.steps, d.info.Limits.TensorBytes) {
		memory := &allocation{dev: d, size: a.size}
		if err := d.memory.place(memory, d.tensorPurpose()); err != nil {
			return err
		}
		p.owned = append(p.owned, memory)
		for _, tenant := range a.tenants {
			tenant.block = memory.block
			tenant.offset += memory.offset
		}
		if d.poison {
			if err := d.fill(memory, 0xffffffff); err != nil {
				return err
			}
		}
	}
	return nil
}

// arena is memory that scratch tensors take turns in.
type arena struct {
	space   *suballoc.Space
	size    int // the most that was ever in use
	tenants []*allocation
}

// packScratch sets each scratch tensor's offset in an arena. It plays the steps through,
// allocating at a tensor's first use and freeing after its last.
func packScratch(steps []*step, maxArenaBytes int) (arenas []*arena) {
	lastUse := map[*allocation]int{}
	for i, s := range steps {
		for _, u := range s.uses {
			if u.memory.role == roleScratch {
				lastUse[u.memory] = i
			}
		}
	}
	homes := map[*allocation]*arena{}
	admit := func(home *arena, a *allocation) (ok bool) {
		if a.offset, ok = home.space.Take(a.reserved()); ok {
			homes[a], home.tenants = home, append(home.tenants, a)
			home.size = max(home.size, a.offset+a.reserved())
		}
		return ok
	}
	for i, s := range steps {
		for _, u := range s.uses {
			if _, scratch := lastUse[u.memory]; !scratch || homes[u.memory] != nil {
				continue
			}
			if !slices.ContainsFunc(arenas, func(home *arena) bool { return admit(home, u.memory) }) {
				arenas = append(arenas, &arena{space: suballoc.New(maxArenaBytes)})
				admit(arenas[len(arenas)-1], u.memory)
			}
		}
		for _, u := range s.uses {
			if home := homes[u.memory]; home != nil && lastUse[u.memory] == i {
				home.space.Return(u.memory.offset, u.memory.reserved())
				delete(homes, u.memory)
			}
		}
	}
	return arenas
}
