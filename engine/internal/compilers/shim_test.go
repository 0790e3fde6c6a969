//go:build compilers

package compilers

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/engine/internal/spirv"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

const root = "../../.."

// kernel is a compiled kernel, with the first job that needed it.
type kernel struct {
	Job string
	engine.CompiledKernel
}

// compile does the jobs on a validated device. Any error fails the test, except that of a missing feature.
func compile(t *testing.T, opts engine.Options, jobs []job) (engine.Info, []kernel) {
	var mu sync.Mutex
	var kernels []kernel
	var current job
	opts.Compiled = func(compiled engine.CompiledKernel) {
		mu.Lock()
		defer mu.Unlock()
		kernels = append(kernels, kernel{current.name, compiled})
	}
	dev := gputest.Open(t, opts)
	for _, current = range jobs {
		err := current.run(t.Context(), dev)
		if err != nil && !errors.Is(err, engine.ErrUnsupported) {
			t.Errorf("%s: %v", current.name, err)
		}
	}
	return dev.Info(), kernels
}

// exchange is the file through which the test talks to a copy of itself under a shim.
type exchange struct {
	Replay []kernel // to compile as they are
	Apple  bool     // whether to act as Apple's GPUs do
	Share  int      // which of the jobs to do

	Info     engine.Info
	Compiled []kernel // of the GPU family
}

const exchangeVariable = "SCORIA_TEST_EXCHANGE"

func (e *exchange) save(t *testing.T, path string) {
	text, err := json.Marshal(e)
	gputest.Check(t, err)
	gputest.Check(t, os.WriteFile(path, text, 0o666))
}

func (e *exchange) load(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	gputest.Check(t, err)
	gputest.Check(t, json.Unmarshal(text, e))
}

func onShim(gpu, program string, args ...string) *exec.Cmd {
	return exec.Command(root+"/tools/on-shim.sh", append([]string{gpu, program}, args...)...)
}

// shares is how many processes divide the jobs, since AMD's shim never reuses memory, and crashes past 4 GiB.
const shares = 4

// compileOn starts [TestUnderShim] on a GPU for each share, and returns each distinct kernel of the GPU family.
func compileOn(t *testing.T, gpu string, e exchange) (info engine.Info, kernels []kernel) {
	self, err := os.Executable()
	gputest.Check(t, err)
	path := filepath.Join(t.TempDir(), "exchange.json")
	for e.Share = range shares {
		e.save(t, path)
		command := onShim(gpu, self, "-test.run", "^TestUnderShim$")
		command.Env = append(os.Environ(), exchangeVariable+"="+path)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%.4000s", err, output)
		}
		var answer exchange
		answer.load(t, path)
		info = answer.Info
		for _, k := range answer.Compiled {
			if !slices.ContainsFunc(kernels, func(known kernel) bool { return slices.Equal(known.SPIRV, k.SPIRV) }) {
				kernels = append(kernels, k)
			}
		}
	}
	return info, kernels
}

// TestUnderShim is the other end of [compileOn].
func TestUnderShim(t *testing.T) {
	path := os.Getenv(exchangeVariable)
	if path == "" {
		t.Skip("TestEveryKernel starts it")
	}
	var e exchange
	e.load(t, path)
	own := func(all []job) (jobs []job) {
		for i := e.Share; i < len(all); i += shares {
			jobs = append(jobs, all[i])
		}
		return jobs
	}
	jobs := gpuJobs()
	for _, k := range e.Replay {
		jobs = append(jobs, recording(k.Job, func(r *engine.Recorder) { dispatchBlindly(r, k) }))
	}
	var opts engine.Options
	if e.Apple {
		opts = engine.Options{AsMoltenVK: true, Hide: engine.Float64, Limits: engine.Limits{SharedBytes: 32 << 10}}
	}
	e.Info, e.Compiled = compile(t, opts, own(jobs))
	opts.Limits.BindingBytes, opts.Limits.Bindings = narrowLimits.BindingBytes, narrowLimits.Bindings
	_, narrow := compile(t, opts, own(narrowJobs()))
	e.Compiled = append(e.Compiled, narrow...)
	e.save(t, path)

	// The other family is not made for a GPU and may spill there, but scoria report runs it.
	if !e.Apple {
		compile(t, engine.Options{Variant: engine.Software}, own(checkJobs()))
	}
}

// dispatchBlindly records a kernel whose constants are in its module, with arguments that merely have the right types.
func dispatchBlindly(r *engine.Recorder, k kernel) {
	module, err := spirv.Parse(k.SPIRV)
	if err != nil {
		r.Fail(err)
		return
	}
	const length = 1024
	var tensors []engine.AnyTensor
	for _, binding := range module.Bindings {
		if binding.Element == spirv.Int32 {
			tensors = append(tensors, engine.Scratch[int32](r, length))
		} else {
			tensors = append(tensors, engine.Scratch[float32](r, length))
		}
	}
	push := slices.DeleteFunc(module.Push, func(f spirv.Field) bool { return f.Member == "firstGroup" })
	r.Dispatch(engine.Kernel{Name: k.Name, SPIRV: k.SPIRV}, engine.Grid{1}, make([]int, len(push)), tensors...)
}
