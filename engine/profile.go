package engine

import (
	"context"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// Profile adds up the device time of programs. The zero value is ready for [WithProfile].
type Profile struct {
	mu          sync.Mutex
	steps       []StepTime
	submissions int
}

// StepTime is the device time of all steps with one name. Steps with no barrier between them may overlap
// on the device, and each then gets the time by which it finished later than the one before.
type StepTime struct {
	Name  string
	Count int
	Time  time.Duration
	// Section is the name given to [Recorder.Section], or empty. Steps in different sections are timed apart.
	Section string
}

type profileKey struct{}

// WithProfile returns a context that times every program run under it, also inside an op or a pipeline.
// Runs under other contexts take no timestamps and pay nothing. On the rare queue that has no timestamps,
// the steps are counted and their times are zero.
func WithProfile(ctx context.Context, p *Profile) context.Context {
	return context.WithValue(ctx, profileKey{}, p)
}

func profileFrom(ctx context.Context) *Profile {
	p, _ := ctx.Value(profileKey{}).(*Profile)
	return p
}

// Steps returns the times of the finished runs, in the order in which the names first ran.
func (p *Profile) Steps() []StepTime {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.steps)
}

// Total returns the sum over all steps.
func (p *Profile) Total() (total time.Duration) {
	for _, s := range p.Steps() {
		total += s.Time
	}
	return total
}

// Submissions returns how many queue submissions the finished runs made.
func (p *Profile) Submissions() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.submissions
}

// add takes a run's timestamps: one before each batch and one after each step.
func (p *Profile) add(batches []batch, stamps []uint64, between func(from, to uint64) time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.submissions += len(batches)
	for _, batch := range batches {
		for i, s := range batch.steps {
			at := slices.IndexFunc(p.steps, func(t StepTime) bool { return t.Name == s.name && t.Section == s.section })
			if at < 0 {
				at, p.steps = len(p.steps), append(p.steps, StepTime{Name: s.name, Section: s.section})
			}
			p.steps[at].Count++
			p.steps[at].Time += between(stamps[i], stamps[i+1])
		}
		stamps = stamps[len(batch.steps)+1:]
	}
}

// timer is a second recording of a program, with timestamps.
type timer struct {
	dev      *Device
	queries  vk.QueryPool
	commands *commandList
}

// timed returns the commands for a profiled run, and a function that adds the finished run to the profile.
func (p *Program) timed(profile *Profile) (*commandList, func() error, error) {
	d := p.dev
	stamps := make([]uint64, len(p.steps)+len(p.batches))
	validBits := d.physical.families[d.work.family].TimestampValidBits
	list := p.commands
	if validBits > 0 {
		err := p.whileTensorsLive(func() (err error) {
			if p.timer == nil {
				p.timer, err = p.newTimer(len(stamps))
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		list = p.timer.commands
	}
	return list, func() error {
		if validBits > 0 {
			result := d.vk.GetQueryPoolResults(d.handle, p.timer.queries, 0, uint32(len(stamps)),
				uintptr(8*len(stamps)), unsafe.Pointer(&stamps[0]), 8, vk.QueryResult64Bit|vk.QueryResultWaitBit)
			if err := checkFinished("vkGetQueryPoolResults", result); err != nil {
				return d.lose(err)
			}
		}
		profile.add(p.batches, stamps, func(from, to uint64) time.Duration {
			return ticksBetween(from, to, validBits, d.physical.properties.Limits.TimestampPeriod)
		})
		return nil
	}, nil
}

// ticksBetween allows for a counter that wraps at its valid bits.
func ticksBetween(from, to uint64, validBits uint32, nanosecondsPerTick float32) time.Duration {
	return time.Duration(float64((to-from)&(1<<validBits-1)) * float64(nanosecondsPerTick))
}

func (p *Program) newTimer(stamps int) (*timer, error) {
	d := p.dev
	t := &timer{dev: d}
	info := vk.QueryPoolCreateInfo{SType: vk.StructureTypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: uint32(stamps)}
	err := create("vkCreateQueryPool", d.vk.CreateQueryPool, d.handle, &info, &t.queries)
	if err == nil {
		t.commands, err = p.recordCommands(t.queries)
	}
	if err != nil {
		t.destroy()
		return nil, err
	}
	return t, nil
}

func (t *timer) destroy() {
	if t != nil {
		t.commands.destroy()
		t.dev.vk.DestroyQueryPool(t.dev.handle, t.queries, nil)
	}
}
