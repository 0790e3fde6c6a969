package engine_test

import (
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestAParamStandsForAllPushConstantsOrForOne(t *testing.T) {
	const n = 5000 // past the floor's group count, so each piece needs the value
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		var all engine.Param[scaleParams]
		var gain engine.Param[float32]
		src, dst := gputest.Input(t, dev, ramp(n, 1)), gputest.Output[float32](t, dev, n)
		program := record(t, dev, func(r *engine.Recorder) {
			r.Dispatch(scaleKernel, engine.Grid{n}, &all, dst, src)
			r.Dispatch(scaleKernel, engine.Grid{n}, struct {
				count int
				gain  *engine.Param[float32]
			}{n, &gain}, dst, dst)
		})
		for _, gains := range [][2]float32{{2, 3}, {2, 3}, {2, 5}, {7, 5}} {
			all.Set(scaleParams{n, gains[0]})
			gain.Set(gains[1])
			gputest.Check(t, program.Run(t.Context()))
			wantContents(t, dst, ramp(n, gains[0]*gains[1]))
		}
		gain.Set(1)
		gputest.Check(t, program.Run(engine.WithProfile(t.Context(), new(engine.Profile))))
		wantContents(t, dst, ramp(n, 7))

		all.Set(scaleParams{-1, 1})
		gputest.WantError(t, program.Run(t.Context()), "count", "-1 is outside the range")
	})
}

func TestQueuedRunsKeepTheValuesThatTheyStartedWith(t *testing.T) {
	gputest.EachDriver(t, engine.Options{Limits: engine.Limits{SubmissionWork: 1}}, func(t *testing.T, dev *engine.Device) {
		var params engine.Param[scaleParams]
		product := gputest.Input(t, dev, []float32{1})
		program := record(t, dev, func(r *engine.Recorder) {
			for range 2 {
				r.Dispatch(scaleKernel, engine.Grid{1}, &params, product, product)
			}
		})
		_, proceed := holdWaits(dev)
		defer proceed()
		for _, prime := range []float32{2, 3, 5, 7} {
			params.Set(scaleParams{1, prime})
			_, err := program.Start(t.Context())
			gputest.Check(t, err)
		}
		params.Set(scaleParams{1, 0})
		proceed()
		wantContents(t, product, []float32{210 * 210})
	})
}

func TestAllStepsOfARunSeeOneValue(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	var value engine.Param[[64]int32]
	got := alloc[int32](t, dev, 2, 64)
	program := record(t, dev, func(r *engine.Recorder) {
		r.Copy(got.Index(0), engine.Varying[int32](r, &value))
		r.Copy(got.Index(1), engine.Varying[int32](r, &value))
	})
	var setter sync.WaitGroup
	defer setter.Wait()
	setter.Go(func() {
		for n := range int32(200_000) {
			value.Set([64]int32{0: n, 63: n})
		}
	})
	for range 50 {
		gputest.Check(t, program.Run(t.Context()))
		if words := gputest.Read(t, got); words[0] != words[63] || words[0] != words[127] {
			t.Fatalf("one run saw %d, %d and %d", words[0], words[63], words[127])
		}
	}
}

func TestVaryingFillsAUniformBlock(t *testing.T) {
	type camera struct {
		Column int32
		_      [12]byte
		View   [16]float32
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		var param engine.Param[camera]
		dst := gputest.Output[float32](t, dev, 4)
		program := record(t, dev, func(r *engine.Recorder) {
			r.Dispatch(kernel("camera"), engine.Grid{1}, nil, dst, engine.Varying[uint32](r, &param))
		})
		for column := range 4 {
			view := ramp(16, float32(column+1))
			param.Set(camera{Column: int32(column), View: [16]float32(view)})
			gputest.Check(t, program.Run(t.Context()))
			wantContents(t, dst, view[4*column:][:4])
		}
	})
}

func TestMisuseOfParamsIsAnError(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	data := alloc[float32](t, dev, 1)
	type byValue struct {
		Count int
		Gain  engine.Param[float32]
	}
	for want, push := range map[string]any{
		"got a Go float64 for a GLSL float": new(engine.Param[struct {
			Count int
			Gain  float64
		}]),
		"hold 1 numbers, want 2": new(engine.Param[[]float32]),
		"got a Go struct":        new(byValue),
		"got a Go ptr":           [2]*engine.Param[int]{},
	} {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.Dispatch(scaleKernel, engine.Grid{1}, push, data, data) }, want)
	}
	for want, build := range map[string]func(*engine.Recorder){
		"field Count: got a Go int": func(r *engine.Recorder) { engine.Varying[uint32](r, new(engine.Param[scaleParams])) },
		"for a tensor of float32":   func(r *engine.Recorder) { engine.Varying[float32](r, new(engine.Param[int32])) },
		"65540 bytes":               func(r *engine.Recorder) { engine.Varying[int32](r, new(engine.Param[[16385]int32])) },
		"want a multiple of 4":      func(r *engine.Recorder) { engine.Varying[int32](r, new(engine.Param[struct{ _ [5]byte }])) },
		"shape [3]":                 func(r *engine.Recorder) { engine.Varying[int32](r, new(engine.Param[[2]int32]), 3) },
		"the Param is nil":          func(r *engine.Recorder) { engine.Varying[int32, int32](r, nil) },
	} {
		gputest.WantRecordError(t, dev, build, want)
	}
}
