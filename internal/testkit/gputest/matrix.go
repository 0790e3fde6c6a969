package gputest

import (
	"testing"

	"github.com/scoria/scoria/engine"
)

// Floor is the least that Vulkan guarantees, except for a far lower group count, so that small tests
// have their dispatches split.
var Floor = engine.Limits{
	BindingBytes: 128 << 20, UniformBytes: 16 << 10, BindingAlignment: 256, Bindings: 4, PushBytes: 128,
	SharedBytes: 16 << 10, GroupInvocations: 128, GroupSize: [3]int{128, 128, 64}, GroupCount: [3]int{37, 5, 3},
}

const allFeatures = ^engine.Features(0)

// setups reach every kernel variant, with and without the features and room that it would like.
var setups = []struct {
	name string
	opts engine.Options
}{
	{"software", engine.Options{Variant: engine.Software}},
	{"software-floor", engine.Options{Variant: engine.Software, Hide: allFeatures, Limits: Floor}},
	{"hardware", engine.Options{Variant: engine.Hardware, ForceStaging: true}},
	{"hardware-floor", engine.Options{
		Variant: engine.Hardware, ForceStaging: true, Hide: allFeatures, Limits: Floor, AsMoltenVK: true,
	}},
}

// shared devices last until Main ends, so that a package's tests compile each kernel once.
var shared = map[string]*watched{}

// Each runs a subtest for every driver and setup, named like "lavapipe/hardware-floor".
// The devices are shared between tests, which therefore must not be parallel or close them.
func Each(t *testing.T, test func(t *testing.T, dev *engine.Device)) {
	t.Helper()
	for _, driver := range Drivers {
		for _, setup := range setups {
			name := driver + "/" + setup.name
			t.Run(name, func(t *testing.T) {
				if shared[name] == nil {
					setup.opts.Device = driver
					shared[name] = openWatched(t, setup.opts)
				}
				t.Cleanup(func() { shared[name].report(t) })
				test(t, shared[name].Device)
			})
		}
	}
}

// EachWith is Each on fresh devices, whose options are first passed through adjust.
func EachWith(t *testing.T, adjust func(*engine.Options), test func(t *testing.T, dev *engine.Device)) {
	t.Helper()
	for _, driver := range Drivers {
		for _, setup := range setups {
			setup.opts.Device = driver
			adjust(&setup.opts)
			t.Run(driver+"/"+setup.name, func(t *testing.T) { test(t, Open(t, setup.opts)) })
		}
	}
}
