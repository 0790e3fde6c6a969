// Package gputest runs tests on real Vulkan drivers, under the validation layer.
//
// A package that uses it calls [Main] from its TestMain. A missing driver or layer fails the test.
package gputest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
)

// Drivers are the software drivers that every test runs on, as values for engine.Options.Device.
var Drivers = []string{"lavapipe", "swiftshader"}

// manifests lists the drivers' files. SCORIA_TEST_LAVAPIPE and SCORIA_TEST_SWIFTSHADER name other builds.
func manifests() []string {
	const dir, swiftShader = "/usr/share/vulkan/icd.d/", "/vk_swiftshader_icd.json"
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return []string{
		cmp.Or(os.Getenv("SCORIA_TEST_LAVAPIPE"), firstFile(dir+"lvp_icd."+machine+".json", dir+"lvp_icd.json")),
		cmp.Or(os.Getenv("SCORIA_TEST_SWIFTSHADER"), firstFile("/usr/lib/chromium"+swiftShader,
			"/opt/google/chrome"+swiftShader, "/snap/chromium/current/usr/lib/chromium-browser"+swiftShader)),
	}
}

func firstFile(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}

// Main runs a package's tests with only the test drivers visible, also to programs that they start.
// With SCORIA_TEST_DEVICE set, it runs them on that one of the system's devices instead.
func Main(m *testing.M) {
	os.Unsetenv("SCORIA_DEVICE")
	os.Setenv("SCORIA_TUNING", "off")
	if device := os.Getenv("SCORIA_TEST_DEVICE"); device != "" {
		Drivers = []string{device}
	} else {
		list := strings.Join(manifests(), string(filepath.ListSeparator))
		os.Setenv("VK_ICD_FILENAMES", list)
		os.Setenv("VK_DRIVER_FILES", list)
	}
	code := m.Run()
	for name, d := range shared {
		d.Close()
		for _, message := range d.drain() {
			fmt.Printf("FAIL: closing %s: %s\n", name, message)
			code = 1
		}
	}
	os.Exit(code)
}

// watched is a device with the validation messages that no test has reported yet.
type watched struct {
	*engine.Device
	mu       sync.Mutex
	messages []string
}

func openWatched(t testing.TB, opts engine.Options) *watched {
	t.Helper()
	w := new(watched)
	opts.Device = cmp.Or(opts.Device, Drivers[0])
	opts.NoCache = opts.CacheDir == ""
	opts.Validate = func(message string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.messages = append(w.messages, message)
	}
	var err error
	if w.Device, err = engine.Open(opts); err != nil {
		t.Fatalf("%v\n(make test installs the drivers and the validation layer)", err)
	}
	return w
}

func (w *watched) drain() (messages []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	messages, w.messages = w.messages, nil
	return messages
}

func (w *watched) report(t testing.TB) {
	if messages := w.drain(); len(messages) > 0 {
		t.Errorf("%d validation messages, the first: %s", len(messages), messages[0])
	}
}

// Open opens a device for one test, which fails on any validation message. The default is the first driver.
func Open(t testing.TB, opts engine.Options) *engine.Device {
	t.Helper()
	w := openWatched(t, opts)
	t.Cleanup(func() {
		w.Close()
		w.report(t)
	})
	return w.Device
}

// EachDriver runs a subtest on every driver, opened afresh with the given options.
func EachDriver(t *testing.T, opts engine.Options, test func(t *testing.T, dev *engine.Device)) {
	t.Helper()
	for _, opts.Device = range Drivers {
		t.Run(opts.Device, func(t *testing.T) { test(t, Open(t, opts)) })
	}
}
