package engine_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

// holdNextWait makes the next job that waits for its fence seem to run until release is called.
func holdNextWait(dev *engine.Device) (waiting <-chan struct{}, release func()) {
	started, gate := make(chan struct{}), make(chan struct{})
	var taken atomic.Bool
	wait := dev.Calls().WaitForFences
	dev.Calls().WaitForFences = func(d vk.Device, count uint32, fences *vk.Fence, all uint32, timeout uint64) vk.Result {
		if !taken.Swap(true) {
			close(started)
			<-gate
		}
		return wait(d, count, fences, all, timeout)
	}
	return started, sync.OnceFunc(func() { close(gate) })
}

func TestStagingDoesNotWaitForUnrelatedKernels(t *testing.T) {
	gputest.EachDriver(t, engine.Options{ForceStaging: true}, func(t *testing.T, dev *engine.Device) {
		busy, other := alloc[float32](t, dev, 50), alloc[float32](t, dev, 3_000_000)
		program := doublings(t, dev, busy, 1)
		gputest.Check(t, program.Run(t.Context()))
		waiting, release := holdNextWait(dev)
		defer release()
		job, err := program.Start(t.Context())
		gputest.Check(t, err)
		<-waiting

		gputest.Check(t, other.Write(t.Context(), ramp(other.Len(), 1)))
		wantContents(t, other, ramp(other.Len(), 1))
		release()
		gputest.Check(t, job.Wait(t.Context()))
	})
}

// The drivers here have one VkQueue, whose order would hide a missing wait, so the test watches the submissions.
func TestAKernelIsSubmittedOnlyAfterItsUploadHasFinished(t *testing.T) {
	gputest.EachDriver(t, engine.Options{ForceStaging: true}, func(t *testing.T, dev *engine.Device) {
		data := alloc[float32](t, dev, 50)
		program := doublings(t, dev, data, 1)
		gputest.Check(t, program.Run(t.Context()))
		calls := countCalls(dev)
		waiting, release := holdNextWait(dev)
		defer release()
		gputest.Check(t, data.Write(t.Context(), ramp(50, 1)))
		<-waiting

		_, err := program.Start(t.Context())
		gputest.Check(t, err)
		time.Sleep(20 * time.Millisecond)
		if n := calls.of("QueueSubmit"); n != 1 {
			t.Errorf("%d submissions while the upload runs, want only its own", n)
		}
		release()
		wantContents(t, data, ramp(50, 2))
	})
}
