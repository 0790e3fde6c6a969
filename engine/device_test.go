package engine_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

func TestDevicesAreChosenByIndexNameAndUUID(t *testing.T) {
	devices, err := engine.Devices()
	if err != nil || len(devices) < len(gputest.Drivers) {
		t.Fatalf("devices %v: %v", devices, err)
	}
	opened := func(selector string) engine.Info {
		dev, err := engine.Open(engine.Options{Device: selector})
		gputest.Check(t, err)
		defer dev.Close()
		return dev.Info()
	}
	for _, want := range devices {
		for _, selector := range []string{strconv.Itoa(want.Index), strings.ToUpper(want.Name), want.UUID.String()} {
			if got := opened(selector); got != want {
				t.Errorf("%q opened %+v, want %+v", selector, got, want)
			}
		}
		t.Setenv("SCORIA_DEVICE", want.Name)
		if opened("") != want || opened("0") != devices[0] {
			t.Errorf("SCORIA_DEVICE=%s is not the default", want.Name)
		}
	}
	for _, selector := range []string{"99", "-1", "no such device"} {
		_, err := engine.Open(engine.Options{Device: selector})
		wantIs(t, err, engine.ErrNoDevice, selector, devices[0].Name)
	}
}

func TestOptionsOnlyTightenADevice(t *testing.T) {
	plain := gputest.Open(t, engine.Options{}).Info()
	got := gputest.Open(t, engine.Options{
		Limits: engine.Limits{BindingBytes: 1000, SharedBytes: 1 << 40, BindingAlignment: 256},
		Hide:   engine.SubgroupShuffle, ForceStaging: true, Variant: engine.Hardware,
	}).Info()
	want := plain
	want.Limits.BindingBytes, want.Limits.BindingAlignment = 1000, 256
	want.Features, want.Staging, want.Variant = plain.Features&^engine.SubgroupShuffle, true, engine.Hardware
	if got != want || !plain.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	_, err := engine.Open(engine.Options{Variant: "quantum"})
	gputest.WantError(t, err, "quantum", "hardware")
	_, err = engine.Open(engine.Options{Limits: engine.Limits{BindingAlignment: 48}})
	gputest.WantError(t, err, "48", "power of two")
}

func TestOnlyAnIntactCacheReachesTheDriver(t *testing.T) {
	for _, driver := range gputest.Drivers {
		dir := filepath.Join(t.TempDir(), "cache")
		use := func() (loaded uintptr, warned bool) {
			var log bytes.Buffer
			dev := gputest.Open(t, engine.Options{Device: driver, CacheDir: dir, Logger: slog.New(slog.NewTextHandler(&log, nil))})
			create := dev.Calls().CreatePipelineCache
			dev.Calls().CreatePipelineCache = func(d vk.Device, info *vk.PipelineCacheCreateInfo, a unsafe.Pointer, c *vk.PipelineCache) vk.Result {
				loaded = info.InitialDataSize
				return create(d, info, a, c)
			}
			gputest.Check(t, cycle(t.Context(), dev, 10))
			dev.Close()
			return loaded, log.Len() > 0
		}
		if loaded, warned := use(); loaded != 0 || warned {
			t.Fatalf("the first use loaded %d bytes; warned: %v", loaded, warned)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if len(files) != 1 {
			t.Fatalf("the cache holds %v", files)
		}
		intact, err := os.ReadFile(files[0])
		gputest.Check(t, err)
		flipped := func(at int) []byte { return slices.Concat(intact[:at], []byte{^intact[at]}, intact[at+1:]) }
		for name, damaged := range map[string][]byte{
			"empty": nil, "short": intact[:len(intact)-1], "long": append(slices.Clone(intact), 0),
			"format": flipped(7), "device": flipped(12), "driver": flipped(16), "uuid": flipped(20), "data": flipped(len(intact) - 1),
		} {
			gputest.Check(t, os.WriteFile(files[0], damaged, 0o666))
			if loaded, warned := use(); loaded != 0 || !warned {
				t.Errorf("%s, %s: loaded %d bytes; warned: %v", driver, name, loaded, warned)
			}
		}
		if loaded, warned := use(); loaded == 0 || warned {
			t.Errorf("%s, saved again: loaded %d bytes; warned: %v", driver, loaded, warned)
		}
	}
}
