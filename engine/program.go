package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/scoria/scoria/vk"
)

// Program is a recorded sequence of steps on fixed tensors. Each run sees the tensors' current contents,
// and the current value of each [Param].
type Program struct {
	lifetime
	dev     *Device
	steps   []*step
	batches []batch
	checks  []runCheck
	tensors []*allocation // the user's, and the memory of the images from AllocImage
	images  []*programImage
	owned   []*allocation // scratch arenas, constants and checks
	params  paramPlan

	pipelines   map[string]*pipeline
	descriptors vk.DescriptorPool
	commands    *commandList

	timer *timer // made by the first run under a profile, and guarded by Device.mu
}

// Record calls build to collect steps, and compiles them. It returns the first error of any step.
func (d *Device) Record(build func(r *Recorder)) (*Program, error) {
	recorded, err := d.collect("Record", build)
	if err != nil {
		return nil, err
	}
	p := &Program{dev: d, steps: recorded.steps, images: recorded.images, checks: recorded.checks}
	p.pipelines = map[string]*pipeline{}
	if err := d.enter(); err != nil {
		return nil, wrap("Record", err)
	}
	defer d.calls.Done()
	if err := p.build(recorded.constants); err != nil {
		p.free()
		return nil, wrap("Record", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.programs[p] = struct{}{}
	return p, nil
}

// collect runs build, and returns what it recorded. The Recorder that build saw is closed.
func (d *Device) collect(call string, build func(r *Recorder)) (Recorder, error) {
	if build == nil {
		return Recorder{}, wrap(call, errors.New("the function is nil"))
	}
	// The device is not held while build runs, since build may do anything, even close it.
	if err := d.enter(); err != nil {
		return Recorder{}, wrap(call, err)
	}
	d.calls.Done()
	r := &Recorder{dev: d, constants: map[string]*allocation{}}
	build(r)
	recorded := *r
	*r = Recorder{dev: d, constants: map[string]*allocation{}, err: fmt.Errorf("recorder: %w", ErrClosed)}
	return recorded, recorded.err
}

// listTensors finds what must outlast the program's runs.
func (p *Program) listTensors() error {
	seen := map[*allocation]bool{}
	for _, s := range p.steps {
		for _, u := range s.uses {
			if u.memory.role == rolePlaceholder {
				return fmt.Errorf("%s uses a placeholder, which only Measure takes", s.name)
			}
			if u.memory.owner == nil && !seen[u.memory] {
				seen[u.memory] = true
				p.tensors = append(p.tensors, u.memory)
			}
		}
	}
	for _, image := range p.images {
		if image.own != nil {
			p.tensors = append(p.tensors, image.own.memory)
		}
	}
	return nil
}

func (p *Program) build(constants map[string]*allocation) error {
	if err := p.listTensors(); err != nil {
		return err
	}
	if err := p.compile(); err != nil {
		return err
	}
	if err := p.uploadConstants(constants); err != nil {
		return fmt.Errorf("constants: %w", err)
	}
	if err := p.placeScratch(); err != nil {
		return fmt.Errorf("scratch: %w", err)
	}
	if err := p.placeChecks(); err != nil {
		return err
	}
	placeBarriers(p.steps)
	p.batches = cutBatches(p.steps, p.dev.info.Limits.SubmissionWork)
	p.makeBarriers()
	p.describeCopies()
	p.params = planParams(p.steps)
	return p.whileTensorsLive(func() (err error) {
		if err := p.writeDescriptors(); err != nil {
			return err
		}
		p.commands, err = p.recordCommands(0)
		return err
	})
}

// compile gets each distinct kernel's pipeline, on all cores.
func (p *Program) compile() (err error) {
	distinct := map[string]*step{}
	for _, s := range p.steps {
		if s.kernel != nil {
			distinct[s.kernel.key] = s
		}
	}
	var mu sync.Mutex
	var all sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for key, s := range distinct {
		cores <- struct{}{}
		all.Go(func() {
			compiled, failure := p.dev.pipelines.acquire(s.kernel)
			<-cores
			mu.Lock()
			defer mu.Unlock()
			if failure != nil {
				err = fmt.Errorf("%s: %w", s.name, failure)
			} else {
				p.pipelines[key] = compiled
			}
		})
	}
	all.Wait()
	for _, s := range p.steps {
		if s.kernel != nil {
			s.pipeline = p.pipelines[s.kernel.key]
		}
	}
	return err
}

// whileTensorsLive keeps any tensor from being closed while record hands its buffer to the driver.
func (p *Program) whileTensorsLive(record func() error) error {
	p.dev.mu.Lock()
	defer p.dev.mu.Unlock()
	if err := checkLive(&p.lifetime, p.tensors); err != nil {
		return err
	}
	return record()
}

// Submissions returns how many queue submissions one run takes. It is 1 unless the program's work is past
// [Limits.SubmissionWork].
func (p *Program) Submissions() int { return len(p.batches) }

// Run runs the program and waits for it. If ctx ends, Run returns at once and no further submission is made,
// so the outputs may be incomplete; the one that is running finishes in the background.
func (p *Program) Run(ctx context.Context) error {
	job, execute, err := p.enqueue(ctx)
	if err != nil {
		return wrap("Program.Run", err)
	}
	if ctx.Done() == nil {
		execute()
	} else {
		go execute()
	}
	return job.Wait(ctx)
}

// Start queues a run and returns at once. If ctx ends, the job makes no further submission and fails.
func (p *Program) Start(ctx context.Context) (*Job, error) {
	job, execute, err := p.enqueue(ctx)
	if err != nil {
		return nil, wrap("Program.Start", err)
	}
	go execute()
	return job, nil
}

func (p *Program) enqueue(ctx context.Context) (job *Job, execute func(), err error) {
	if p == nil {
		return nil, nil, errors.New("the program is nil")
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if err := p.dev.enter(); err != nil {
		return nil, nil, err
	}
	defer p.dev.calls.Done()
	values, err := p.params.snapshot(nil)
	if err != nil {
		return nil, nil, err
	}
	list, addTimes := p.commands, func() error { return nil }
	if profile := profileFrom(ctx); profile != nil {
		if list, addTimes, err = p.timed(profile); err != nil {
			return nil, nil, err
		}
	}
	job, err = p.dev.enqueue(list, &p.lifetime, p.tensors)
	return job, func() {
		if len(values) > 0 {
			job.prepare = func() error { return p.setValues(list, values) }
		}
		job.execute(ctx, func(outcome error) error {
			if outcome != nil {
				return wrap("Job", outcome)
			}
			return cmp.Or(addTimes(), p.verdict())
		})
	}, err
}

// Close waits for the program's jobs and frees its scratch. It does nothing to a nil or closed program.
func (p *Program) Close() {
	if p == nil || p.dev == nil {
		return
	}
	p.dev.release(&p.lifetime, func() {
		p.free()
		p.dev.mu.Lock()
		defer p.dev.mu.Unlock()
		delete(p.dev.programs, p)
	})
}

func (p *Program) free() {
	d := p.dev
	p.timer.destroy()
	p.commands.destroy()
	d.vk.DestroyDescriptorPool(d.handle, p.descriptors, nil)
	for _, image := range p.images {
		d.vk.DestroyImageView(d.handle, image.view, nil)
	}
	for _, compiled := range p.pipelines {
		d.pipelines.release(compiled)
	}
	for _, a := range p.owned {
		if a.lastJob != nil {
			<-a.lastJob.done // its upload, in a program that never ran
		}
		d.memory.free(a)
	}
}
