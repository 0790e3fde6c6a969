package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/scoria/scoria/vk"
)

// Job is one run of a program. Jobs on a device run and finish in the order in which they were started.
type Job struct {
	list      *commandList
	submitted chan struct{} // closed once the job has no more to put on the queue
	done      chan struct{}
	err       error
	prepare   func() error // if set, it is called before the first submission, when the list is not pending

	// Both are dropped when the job is done.
	previous *Job   // on its queue
	after    []*Job // which must be done before it is submitted
}

// Done returns a channel that is closed once the device has finished with the job.
func (j *Job) Done() <-chan struct{} { return j.done }

// Wait returns the job's outcome. If ctx ends first it returns ctx's error, and the job goes on.
func (j *Job) Wait(ctx context.Context) error {
	if err := j.finished(ctx); err != nil {
		return err
	}
	return j.err
}

// finished waits for the job, and ignores its outcome. A finished job wins over an ended context.
func (j *Job) finished(ctx context.Context) error {
	select {
	case <-j.done:
	case <-ctx.Done():
		select {
		case <-j.done:
		default:
			return ctx.Err()
		}
	}
	return nil
}

// await waits for a job, which may be nil, and reports whether memory can be trusted afterwards.
func (d *Device) await(ctx context.Context, job *Job) error {
	if job != nil {
		if err := job.finished(ctx); err != nil {
			return err
		}
	}
	return d.lostError()
}

// enqueue gives a job its place in line. The caller has entered the device, and must execute the job.
func (d *Device) enqueue(list *commandList, program *lifetime, uses []*allocation) (*Job, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := checkLive(program, uses); err != nil {
		return nil, err
	}
	job := &Job{
		list: list, submitted: make(chan struct{}), done: make(chan struct{}),
		previous: list.queue.lastJob,
	}
	list.queue.lastJob = job
	if program != nil {
		if program.lastJob != nil {
			job.after = append(job.after, program.lastJob) // a command buffer cannot be pending twice
		}
		program.lastJob = job
	}
	for _, a := range uses {
		// Barriers order one queue. Across two, a fence makes the writes available and a submission visible.
		if a.lastJob != nil && a.lastJob.list.queue != list.queue {
			job.after = append(job.after, a.lastJob)
		}
		a.lastJob = job
	}
	d.calls.Add(1)
	return job, nil
}

// checkLive needs Device.mu. program may be nil.
func checkLive(program *lifetime, uses []*allocation) error {
	if program != nil && program.closed {
		return fmt.Errorf("program: %w", ErrClosed)
	}
	for _, a := range uses {
		if a.closed {
			return fmt.Errorf("a tensor of %d bytes: %w", a.size, ErrClosed)
		}
	}
	return nil
}

// execute runs the job to its end. Then finish turns the outcome so far into the job's.
func (j *Job) execute(ctx context.Context, finish func(error) error) {
	defer j.list.dev.calls.Done()
	if j.previous != nil {
		<-j.previous.submitted
	}
	for _, earlier := range j.after {
		<-earlier.done
	}
	waited, submitted, err := j.submitAll(ctx)
	close(j.submitted)
	for index := waited; index < submitted; index++ {
		err = cmp.Or(j.list.wait(index), err)
	}
	if j.previous != nil {
		<-j.previous.done
	}
	// On a lost device a wait may succeed with the work undone, so a loss that another job saw counts here too.
	j.err = finish(cmp.Or(err, j.list.dev.lostError()))
	j.previous, j.after = nil, nil
	close(j.done)
}

// submitAll returns how many buffers it waited for and how many it submitted. It stops early if ctx ends.
func (j *Job) submitAll(ctx context.Context) (waited, submitted int, err error) {
	l := j.list
	if j.prepare != nil {
		if err := j.prepare(); err != nil {
			return 0, 0, err
		}
	}
	for ; submitted < len(l.buffers); submitted++ {
		if submitted-waited == len(l.fences) {
			err = l.wait(waited)
			waited++
		}
		if err = cmp.Or(err, l.dev.lostError(), ctx.Err()); err == nil {
			err = l.submit(submitted)
		}
		if err != nil {
			break
		}
	}
	return waited, submitted, err
}

func (l *commandList) fence(index int) *vk.Fence { return &l.fences[index%len(l.fences)] }

func (l *commandList) submit(index int) error {
	d := l.dev
	if err := check("vkResetFences", d.vk.ResetFences(d.handle, 1, l.fence(index))); err != nil {
		return d.lose(err)
	}
	info := vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &l.buffers[index]}
	l.queue.lock.Lock()
	defer l.queue.lock.Unlock()
	return d.lose(check("vkQueueSubmit", d.vk.QueueSubmit(l.queue.handle, 1, &info, *l.fence(index))))
}

// Waking a sleeping thread takes longer than a brief program runs, so its fence is polled first.
const (
	briefWork = 1 << 22
	pollTime  = 200 * time.Microsecond
)

func (l *commandList) wait(index int) error {
	d, result := l.dev, vk.Timeout
	for start := time.Now(); l.brief && result == vk.Timeout && time.Since(start) < pollTime; {
		result = d.vk.WaitForFences(d.handle, 1, l.fence(index), 1, 0)
	}
	if result == vk.Timeout {
		result = d.vk.WaitForFences(d.handle, 1, l.fence(index), 1, math.MaxUint64)
	}
	return d.lose(checkFinished("vkWaitForFences", result))
}
