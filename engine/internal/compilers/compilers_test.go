//go:build compilers

// Package compilers puts every kernel through the compilers of real GPUs: AMD's and NVK's under Mesa's shims, and
// spirv-cross's translation to Metal. See make test-compilers.
package compilers

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// gpus are those of tools/on-shim.sh.
var gpus = []struct {
	name string
	kind engine.Kind
}{
	{"navi31", engine.DiscreteGPU},
	{"polaris10", engine.DiscreteGPU},
	{"vangogh", engine.IntegratedGPU},
	{"ga102", engine.DiscreteGPU},
}

func TestEveryKernel(t *testing.T) {
	// lavapipe's modules would come with the engine's guards against its loop limit.
	_, graphKernels := compile(t, engine.Options{Device: "swiftshader", Variant: engine.Hardware}, graphJobs())
	for _, gpu := range gpus {
		t.Run(gpu.name, func(t *testing.T) {
			info, kernels := compileOn(t, gpu.name, exchange{Replay: graphKernels})
			if info.Kind != gpu.kind || info.Variant != engine.Hardware {
				t.Fatalf("the shim gave %+v", info)
			}
			wantEveryModule(t, info, kernels)
			printUsage(t, info, kernels)
			for _, k := range kernels {
				if spilt := usageOf(t, k).spilt; spilt != "" {
					t.Errorf("%s, for %s, spills: %s", k.Name, k.Job, spilt)
				}
				wantRoomyFFT(t, gpu.name, k)
			}
		})
	}
	t.Run("metal", func(t *testing.T) {
		// Any GPU with subgroups of 32 makes the ops choose as they would on Apple's.
		info, kernels := compileOn(t, "ga102", exchange{Replay: graphKernels, Apple: true})
		wantEveryModule(t, info, kernels)
		for _, k := range kernels {
			for _, fault := range metalFaults(toMetal(t, k)) {
				t.Errorf("%s, for %s: %s", k.Name, k.Job, fault)
			}
		}
		t.Logf("%d kernels translate", len(kernels))
	})
}

// wantRoomyFFT holds the float32 FFT and the filter to an occupancy that hides a GPU's latencies.
func wantRoomyFFT(t *testing.T, gpu string, k kernel) {
	t.Helper()
	if !strings.HasPrefix(k.Name, "fft/pass32") {
		return
	}
	if u := usageOf(t, k); gpu == "navi31" && u.resident < 12 || gpu == "ga102" && u.registers >= 128 {
		t.Errorf("%s, for %s: %+v, want 12 subgroups on navi31 and under 128 registers on ga102", k.Name, k.Job, u)
	}
}

// The volume is not looked at, since nothing computes it.
func TestReconOfARealScan(t *testing.T) {
	scan := filepath.Join(shareddata.Dir(t, "data/tomo"), "tooth.h5")
	program := filepath.Join(t.TempDir(), "scoria")
	if output, err := exec.Command("go", "build", "-o", program, root+"/cmd/scoria").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, gpu := range gpus {
		t.Run(gpu.name, func(t *testing.T) {
			dir := t.TempDir()
			command := onShim(gpu.name, program, "recon", scan, "-o", filepath.Join(dir, "tooth.h5"), "--json")
			// The layer prints its messages on standard output, where they spoil the JSON.
			command.Env = append(command.Environ(),
				"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", "VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true",
				"VK_KHRONOS_VALIDATION_REPORT_FLAGS=error,warn")
			var messages bytes.Buffer
			command.Stderr = &messages
			output, err := command.Output()
			var summary struct{ Shape []int }
			if err == nil {
				err = json.Unmarshal(output, &summary)
			}
			if err != nil || !slices.Equal(summary.Shape, []int{2, 640, 640}) {
				t.Errorf("%v\n%s%s", err, &messages, output)
			}
		})
	}
}
