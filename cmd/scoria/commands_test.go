package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

func TestUsage(t *testing.T) {
	inNewFolder(t)
	wantRefusal(t, 2, nil, "--help")
	wantRefusal(t, 2, []string{"frobnicate"}, "frobnicate")
	wantRefusal(t, 2, []string{"bench", "nothing"}, "nothing", "fbp-volume")
	wantRefusal(t, 2, []string{"bench", "--scale", "0"}, "--scale 0", "32")
	wantRefusal(t, 2, []string{"selftest", "--variant", "all"}, "for bench")
	wantRefusal(t, 2, []string{"selftest", "--submission-work", "-5"}, "--submission-work -5")
	for args, want := range map[string]string{
		"bench --list --scale 3": "48 sinograms",
		"--help":                 "selftest", "fbp --help": "--angle-range", "version": "scoria ", "devices": "VULKAN", "bench --list": "fbp-slice",
	} {
		if stdout, _ := scoria(t, 0, strings.Fields(args)...); !strings.Contains(stdout, want) {
			t.Errorf("%s printed %q, without %q", args, stdout, want)
		}
	}
}

func TestDevicesListsWhatDeviceTakes(t *testing.T) {
	devices := summaryOf[struct{ Devices []struct{ Name, UUID string } }](t, "devices").Devices
	if len(devices) < len(gputest.Drivers) {
		t.Fatalf("devices: %v", devices)
	}
	inNewFolder(t)
	saveArray(t, "sino.npy", []float32{1}, 1, 1)
	for _, d := range devices {
		summary := summaryOf[struct{ Device string }](t, "fbp", "sino.npy", "-o", "out.npy", "--force", "--filter", "none", "--device", d.UUID)
		if summary.Device != d.Name {
			t.Errorf("%s ran on %q, want %q", d.UUID, summary.Device, d.Name)
		}
	}
}

func TestSelftestPassesOnEveryDriver(t *testing.T) {
	for _, driver := range gputest.Drivers {
		summary := summaryOf[struct{ Checks []checkOutcome }](t, "selftest", "--device", driver)
		if len(summary.Checks) != len(catalog.Checks()) || summary.Checks[0].Result != "pass" {
			t.Errorf("%s: %+v", driver, summary.Checks)
		}
	}
}

func TestSelftestVerdicts(t *testing.T) {
	check := catalog.Check{Tolerance: 1e-5}
	for _, c := range []struct {
		measured float64
		err      error
		want     string
	}{
		{1e-6, nil, "pass"}, {2e-5, nil, "FAIL"}, {math.NaN(), nil, "FAIL"}, {0, errors.New("lost"), "FAIL"},
		{0, fmt.Errorf("float64 is %w", engine.ErrUnsupported), "unsupported"},
	} {
		if got := judge(check, c.measured, c.err).Result; got != c.want {
			t.Errorf("%v, %v: got %s, want %s", c.measured, c.err, got, c.want)
		}
	}
}

func TestOneFailedCheckFailsTheSelftest(t *testing.T) {
	errorOf := func(measured float64) catalog.Check {
		return catalog.Check{Tolerance: 1, Run: func(context.Context, *engine.Device) (float64, error) { return measured, nil }}
	}
	a := &app{globalFlags: globalFlags{Variant: "auto"}, ctx: t.Context(), stdout: io.Discard, stderr: io.Discard}
	if err := runChecks(a, []catalog.Check{errorOf(2), errorOf(0)}); err == nil || !strings.Contains(err.Error(), "1 of 2") {
		t.Error(err)
	}
}

func TestDevicesSaysWhichDriversAreOutdated(t *testing.T) {
	devices, err := engine.Devices()
	gputest.Check(t, err)
	_, notes := scoria(t, 0, "devices")
	listed := summaryOf[struct {
		Devices []struct {
			Outdated bool
			Advice   string
		}
	}](t, "devices").Devices
	const command = "make -s lavapipe"
	for i, d := range devices {
		noted := regexp.MustCompile(fmt.Sprintf("Device %d: .*%s", i, command)).MatchString(notes)
		advised := strings.Contains(listed[i].Advice, command)
		if noted != d.Outdated || advised != d.Outdated || listed[i].Outdated != d.Outdated {
			t.Errorf("%s, outdated: %v, is listed as %+v, with the notes %q", d.Driver, d.Outdated, listed[i], notes)
		}
	}
}

func TestBenchTimesAllVariants(t *testing.T) {
	stdout, _ := scoria(t, 0, "bench", "limit-transfer", "--variant", "all")
	if !strings.Contains(stdout, " hardware ") || !strings.Contains(stdout, " software ") {
		t.Error(stdout)
	}
}

func TestDemoAgreesWithFBPOnItsOwnSinogram(t *testing.T) {
	inNewFolder(t)
	summary := summaryOf[map[string]any](t, "demo", "-o", "demo")
	if summary["rel_error"].(float64) > 1e-5 || summary["phantom_error"].(float64) > 0.1 {
		t.Errorf("summary %v", summary)
	}
	scoria(t, 0, "fbp", "demo/sinogram.npy", "-o", "again.npy", "--circle")
	slice, _ := loadArray[float32](t, "demo", "slice.npy")
	if again, _ := loadArray[float32](t, "again.npy"); !slices.Equal(again, slice) {
		t.Error("fbp gives another slice")
	}
}

func TestBenchReportsTimesAndError(t *testing.T) {
	result := summaryOf[catalog.Result](t, "bench", "fbp-slice", "--steps")
	if result.Workload != "fbp-slice" || result.Seconds <= 0 || result.DeviceSeconds <= 0 || result.Submissions != 1 ||
		result.RelativeError == 0 || result.RelativeError > 1e-5 {
		t.Errorf("%+v", result)
	}
	times := []float64{result.Seconds, result.QuartileSeconds[0], result.MedianSeconds, result.QuartileSeconds[1]}
	if !slices.IsSorted(times) || result.Runs < 1 || result.Tolerance != 1e-5 {
		t.Errorf("%+v", result)
	}
	if len(result.Kernels) == 0 || result.Kernels[0].Threads < 1 || result.Bytes != 8<<20 || result.Operations < 4<<30 {
		t.Errorf("%+v", result)
	}
}

func TestDeviceFlagsReachTheDevice(t *testing.T) {
	plain := summaryOf[catalog.Result](t, "bench", "fft")
	forced := summaryOf[catalog.Result](t, "--variant", "hardware", "bench", "fft", "--staging", "--submission-work", "1e7")
	if forced.Variant != engine.Hardware || !forced.Staging || forced.Submissions <= plain.Submissions {
		t.Errorf("%+v, and without the flags %+v", forced, plain)
	}
}

func TestALostDeviceAdvisesTheFlag(t *testing.T) {
	lost := fmt.Errorf("%w: lower Limits.SubmissionWork", engine.ErrDeviceLost)
	if message := reconjob.WithMend(lost); !strings.HasSuffix(message, "lower --submission-work") {
		t.Error(message)
	}
}

func TestIncompleteInputsDrawAWarning(t *testing.T) {
	inNewFolder(t)
	h5.Write(t, "empty.h5", h5.Objects{"/data": h5.Dataset{Data: []float32{}, Shape: []int{1, 3, 4}}})
	for _, line := range []string{"fbp empty.h5 -o a.npy", "fft empty.h5 -o b.npy", "interpolate --points empty.h5 --centers empty.h5 --features empty.h5 -o c"} {
		if _, messages := scoria(t, 0, strings.Fields(line)...); !strings.Contains(messages, "never written") {
			t.Errorf("%s: the messages are %q", line, messages)
		}
	}
}
