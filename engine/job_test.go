package engine_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// oneStepEach gives every step a submission of its own.
var oneStepEach = engine.Options{Limits: engine.Limits{SubmissionWork: 1}}

func doublings(t *testing.T, dev *engine.Device, data *engine.Tensor[float32], times int) *engine.Program {
	return record(t, dev, func(r *engine.Recorder) {
		for range times {
			scale(r, data, data, 2)
		}
	})
}

func TestJobsRunInTheOrderOfStart(t *testing.T) {
	mappedAndStaged(t, oneStepEach, func(t *testing.T, dev *engine.Device) {
		data, snapshot := gputest.Input(t, dev, ramp(50, 1)), gputest.Output[float32](t, dev, 50)
		long, copier := doublings(t, dev, data, 7), record(t, dev, func(r *engine.Recorder) { r.Copy(snapshot, data) })
		var jobs []*engine.Job
		for _, program := range []*engine.Program{long, long, copier, long} {
			job, err := program.Start(t.Context())
			gputest.Check(t, err)
			jobs = append(jobs, job)
		}
		wantContents(t, snapshot, ramp(50, 1<<14))
		wantContents(t, data, ramp(50, 1<<21))
		for _, job := range jobs {
			<-job.Done()
			gputest.Check(t, job.Wait(t.Context()))
		}
	})
}

func TestCancellingStopsTheWaitAndLaterSubmissions(t *testing.T) {
	gputest.EachDriver(t, oneStepEach, func(t *testing.T, dev *engine.Device) {
		data := alloc[float32](t, dev, 50)
		gputest.Check(t, data.Write(t.Context(), ramp(50, 1)))
		wantContents(t, data, ramp(50, 1))
		program := doublings(t, dev, data, 10)
		waiting, release := holdWaits(dev)
		defer release()

		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-waiting
			cancel()
		}()
		wantIs(t, program.Run(ctx), context.Canceled)
		wantIs(t, program.Run(ctx), context.Canceled)
		release()
		wantContents(t, data, ramp(50, 4)) // two submissions were queued

		gputest.Check(t, program.Run(t.Context()))
		wantContents(t, data, ramp(50, 4<<10))
	})
}

func TestHostAccessAndCloseWaitForJobs(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	data, unrelated := alloc[float32](t, dev, 50), alloc[float32](t, dev, 50)
	wantContents(t, unrelated, make([]float32, 50))
	program := doublings(t, dev, data, 1)
	waiting, release := holdWaits(dev)
	defer release()
	job, err := program.Start(t.Context())
	gputest.Check(t, err)
	<-waiting

	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	wantIs(t, data.Read(brief, make([]float32, 50)), context.DeadlineExceeded)
	wantIs(t, data.Slice(0, 1).Write(brief, []float32{1}), context.DeadlineExceeded)
	wantIs(t, job.Wait(brief), context.DeadlineExceeded)
	gputest.Check(t, unrelated.Write(t.Context(), ramp(50, 1)))

	var closers sync.WaitGroup
	for _, closeIt := range []func(){data.Close, program.Close} {
		closers.Go(func() {
			closeIt()
			select {
			case <-job.Done():
			default:
				t.Error("Close returned before the job was done")
			}
		})
	}
	time.AfterFunc(20*time.Millisecond, release)
	closers.Wait()
	gputest.Check(t, job.Wait(brief))
}

// cycle allocates, records, runs, checks and frees.
func cycle(ctx context.Context, dev *engine.Device, n int) error {
	src, err := engine.Upload(ctx, dev, ramp(n, 1))
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := engine.Alloc[float32](dev, n)
	if err != nil {
		return err
	}
	defer dst.Close()
	program, err := dev.Record(func(r *engine.Recorder) {
		middle := engine.Scratch[float32](r, n)
		scale(r, middle, src, 2)
		scale(r, dst, middle, 3)
		r.Check(engine.Constant(r, []uint32{1}), func([]uint32) error { return nil })
	})
	if err != nil {
		return err
	}
	defer program.Close()
	if err := program.Run(ctx); err != nil {
		return err
	}
	got, err := dst.Download(ctx)
	if err == nil && !slices.Equal(got, ramp(n, 6)) {
		err = errors.New("wrong result")
	}
	return err
}

func TestManyGoroutinesShareADeviceAndAProgram(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		const workers, rounds = 8, 12
		counter := gputest.Input(t, dev, []uint32{0})
		increment := record(t, dev, func(r *engine.Recorder) { r.Dispatch(kernel("stamp"), engine.Grid{1}, [3]int{1, 1, 1}, counter) })
		var profile engine.Profile
		var all sync.WaitGroup
		for worker := range workers {
			ctx := []context.Context{t.Context(), engine.WithProfile(t.Context(), &profile), context.Background()}[worker%3]
			all.Go(func() {
				for round := range rounds {
					if err := errors.Join(cycle(ctx, dev, 1+100*worker+round), increment.Run(ctx)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		wantContents(t, counter, []uint32{workers * rounds})
	})
}

func TestClosingADeviceThatIsInUse(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		var all sync.WaitGroup
		busy := make(chan struct{})
		for worker := range 4 {
			all.Go(func() {
				var err error
				for round := 0; err == nil; round++ {
					if err = cycle(t.Context(), dev, 100); worker == 0 && round == 0 {
						close(busy)
					}
				}
				if !errors.Is(err, engine.ErrClosed) {
					t.Error(err)
				}
			})
		}
		<-busy
		dev.Close()
		all.Wait()
	})
}
