package engine_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func ExampleDevice_SaveTuning() {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	dev, err := engine.Open(engine.Options{CacheDir: dir, Tuning: &engine.Tuning{FFTRadix: 8}})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	// If that proved faster, keep it for whoever opens the device next.
	fmt.Println(dev.SaveTuning(dev.Info().Tuning))
	// Output: <nil>
}

func TestATuningIsKeptForItsDevice(t *testing.T) {
	t.Setenv("SCORIA_TUNING", "")
	dir, kept := t.TempDir(), engine.Tuning{Variant: engine.Hardware, FFTRadix: 8, BackprojectionTile: 64}
	infoWith := func(opts engine.Options) engine.Info {
		opts.CacheDir = dir
		return gputest.Open(t, opts).Info()
	}
	dev := gputest.Open(t, engine.Options{CacheDir: dir})
	gputest.Check(t, dev.SaveTuning(kept))
	gputest.WantError(t, dev.SaveTuning(engine.Tuning{FFTRadix: 7}), "radix of 7")
	if info := infoWith(engine.Options{}); info.Tuning != kept || info.Variant != engine.Hardware {
		t.Errorf("opened with %+v", info)
	}
	if info := infoWith(engine.Options{Variant: engine.Software}); info.Variant != engine.Software {
		t.Error("the tuning overrode Options.Variant")
	}
	wantDefaults := func(why string, opts engine.Options) {
		if got := infoWith(opts).Tuning; got != (engine.Tuning{}) {
			t.Errorf("%s: opened with %+v", why, got)
		}
	}
	wantDefaults("an option", engine.Options{Tuning: &engine.Tuning{}})
	for _, other := range gputest.Drivers[1:] {
		wantDefaults("another driver", engine.Options{Device: other})
	}
	t.Setenv("SCORIA_TUNING", "off")
	wantDefaults("the variable", engine.Options{})
	t.Setenv("SCORIA_TUNING", "")
	gputest.Check(t, dev.SaveTuning(engine.Tuning{}))
	gputest.Check(t, dev.SaveTuning(engine.Tuning{}))
	wantDefaults("a reset", engine.Options{})
}

func TestABadTuningIsIgnored(t *testing.T) {
	t.Setenv("SCORIA_TUNING", "")
	dir := t.TempDir()
	gputest.Check(t, gputest.Open(t, engine.Options{CacheDir: dir}).SaveTuning(engine.Tuning{FFTRadix: 8, BackprojectionTile: 16}))
	paths, _ := filepath.Glob(filepath.Join(dir, "tuning-*.json"))
	good, err := os.ReadFile(paths[0])
	gputest.Check(t, err)
	with := func(old, other string) string { return strings.Replace(string(good), old, other, 1) }
	for _, text := range []string{
		"", string(good[:len(good)/2]), string(good) + "x", with("fft_radix", "fft_radiy"),
		with(`"format": 1`, `"format": 2`), with(`"driver": "`, `"driver": "old `), with(`"device": "`, `"device": "a `),
		with(`_radix": 8`, `_radix": 9`), with(`_tile": 16`, `_tile": -16`), with(`"fft_radix": 8`, `"variant": "odd"`),
	} {
		gputest.Check(t, os.WriteFile(paths[0], []byte(text), 0o666))
		var logged strings.Builder
		dev := gputest.Open(t, engine.Options{CacheDir: dir, Logger: slog.New(slog.NewTextHandler(&logged, nil))})
		if dev.Info().Tuning != (engine.Tuning{}) || !strings.Contains(logged.String(), "the tuning is ignored") {
			t.Errorf("%q gives %+v, and logs %q", text, dev.Info().Tuning, &logged)
		}
	}
}
