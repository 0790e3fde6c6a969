package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// TestMain makes the test binary a worker, which goes wrong as a driver might in the steps of some names.
func TestMain(m *testing.M) {
	if !IsWorker() {
		gputest.Main(m)
	}
	var o order
	if err := readJSON(filepath.Join(os.Getenv(workerVariable), orderFile), &o); err != nil {
		panic(err)
	}
	const nowhere = 8 // as the address of a C function
	switch o.Step.Name {
	case "crash":
		host, _ := os.Hostname()
		fmt.Printf("driver: %s@%s cannot open %s/shader.bin\n", os.Getenv("USER"), host, os.TempDir())
		purego.SyscallN(nowhere)
	case "hang":
		time.Sleep(time.Hour)
	}
	if err := Work(context.Background(), engine.Options{Device: os.Getenv("SCORIA_TEST_WORKER_DEVICE"), NoCache: true}); err != nil {
		panic(err)
	}
	if o.Step.About == "crashes at exit" {
		os.Exit(3)
	}
}

func reportOn(ctx context.Context, t *testing.T, limit time.Duration, steps ...Step) (*Report, error) {
	t.Helper()
	self, err := os.Executable()
	gputest.Check(t, err)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	if os.Getenv("SCORIA_TEST_WORKER_DEVICE") == "" {
		t.Setenv("SCORIA_TEST_WORKER_DEVICE", gputest.Drivers[0])
	}
	for i := range steps {
		if steps[i].allowed == 0 {
			steps[i].allowed = 5 * time.Minute
		}
	}
	r, err := makeFrom(ctx, Options{Worker: []string{self}, Time: limit}, func(Device) []Step { return steps })
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
	return r, err
}

func results(r *Report) (list []Result) {
	for _, s := range r.Steps[1:] {
		list = append(list, s.Result)
	}
	return list
}

func bothFiles(t *testing.T, r *Report) (page, data string) {
	t.Helper()
	var markdown, text bytes.Buffer
	gputest.Check(t, r.WriteMarkdown(&markdown))
	gputest.Check(t, r.WriteJSON(&text))
	gputest.Check(t, json.Unmarshal(text.Bytes(), new(Report)))
	return markdown.String(), text.String()
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestACrashOrAHangLosesNoOtherStep(t *testing.T) {
	t.Setenv("USER", "adalovelace")
	sound := Step{Kind: Check, Name: "array transpose", Variant: engine.Hardware}
	late := sound
	late.About = "crashes at exit"
	r, err := reportOn(t.Context(), t, time.Hour, sound, Step{Kind: Check, Name: "crash"}, late,
		Step{Kind: Check, Name: "hang", allowed: 200 * time.Millisecond},
		Step{Kind: Check, Name: "tomo correct", Tolerance: 1e-30}, sound)
	gputest.Check(t, err)
	if want := []Result{Passed, Crashed, Passed, Hung, Failed, Passed}; !slices.Equal(results(r), want) {
		t.Fatalf("got %+v, want %v", r.Steps, want)
	}
	page, data := bothFiles(t, r)
	wantParts(t, page, "3 of 7 steps went wrong", "| crash |  | CRASH |", "SIGSEGV", "cannot open <path>", "in report.TestMain",
		"Closing the device went wrong: exit status 3", "want at most 1e-30", r.Device.Name)

	host, _ := os.Hostname()
	info := gputest.Open(t, engine.Options{}).Info()
	for _, private := range []string{"adalovelace", "@" + host, os.TempDir(), info.UUID.String()} {
		if strings.Contains(page+data, private) {
			t.Errorf("%q is in:\n%s", private, data)
		}
	}
}

func TestWhatThereIsNoTimeForIsListed(t *testing.T) {
	r, err := reportOn(t.Context(), t, 2*time.Second,
		Step{Kind: Check, Name: "hang"}, Step{Kind: Workload, Name: "fft", Variant: engine.Hardware})
	gputest.Check(t, err)
	if want := []Result{LeftOut, LeftOut}; !slices.Equal(results(r), want) || r.Failures() != 0 {
		t.Fatalf("got %+v, want %v", r.Steps, want)
	}
	page, _ := bothFiles(t, r)
	wantParts(t, page, "Left out: 2.", "The checks: hang", "The workloads with the hardware kernels: fft")
}

func TestAnInterruptEndsTheWorker(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := reportOn(ctx, t, time.Hour, Step{Kind: Check, Name: "hang"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAMissingDeviceIsAnError(t *testing.T) {
	t.Setenv("SCORIA_TEST_WORKER_DEVICE", "no such device")
	_, err := reportOn(t.Context(), t, time.Hour)
	gputest.WantError(t, err, "no such device")
}

func TestWorkloadsAreSharesOfTheMeasuredLimits(t *testing.T) {
	r, err := reportOn(t.Context(), t, time.Hour,
		Step{Kind: Limit, Name: limitTransfer, Scale: 1}, Step{Kind: Limit, Name: limitArithmetic, Scale: 1},
		Step{Kind: Limit, Name: limitUpload, Scale: 1}, Step{Kind: Workload, Name: "fft", Scale: 1})
	gputest.Check(t, err)
	page, _ := bothFiles(t, r)
	for _, s := range r.Steps[1:] {
		if s.Result != Passed || !(s.Rate > 0) {
			t.Fatalf("%+v", s)
		}
		wantParts(t, page, "| "+s.Name+" |", figure(s.Rate, " "+s.Unit))
	}
	// The transforms move as many bytes as the copy does, and take 5 N log₂ N operations.
	copying, arithmetic, fft := r.Steps[1], r.Steps[2], r.Steps[4]
	for got, want := range map[float64]float64{
		fft.CopyShare:       copying.DeviceSeconds / fft.DeviceSeconds,
		fft.ArithmeticShare: 4096 * 5 * 1024 * 10 / fft.DeviceSeconds / (1e9 * arithmetic.Rate),
	} {
		if !(math.Abs(got/want-1) < 1e-6) {
			t.Errorf("a share is %g, want %g", got, want)
		}
		wantParts(t, page, figure(100*got, "%"))
	}
}

func TestTheReconstructionIsJudgedAgainstItsTruth(t *testing.T) {
	truth, dir := phantom.Scan{Angles: 160, Rows: 3, Bins: 128}, t.TempDir()
	s := Step{Kind: Reconstruction, Tolerance: phantom.ScanTolerance}
	s.judge(s.reconstruct(t.Context(), gputest.Open(t, engine.Options{}), dir, truth))
	if s.Result != Passed || s.Error == 0 || s.DeviceSeconds == 0 {
		t.Fatalf("%+v", s)
	}
	volume, _, err := arrayfile.ReadFile[float32](filepath.Join(dir, "volume.tif"))
	gputest.Check(t, err)
	slice := volume[:truth.Bins*truth.Bins]
	turned := slices.Clone(slice)
	slices.Reverse(turned)
	for name, wrong := range map[string]float64{"another row's": truth.Error(1, slice), "a turned": truth.Error(0, turned)} {
		if wrong <= s.Tolerance {
			t.Errorf("%s slice passes, with an error of %g", name, wrong)
		}
	}
}

func TestWhatCountsAsAFailure(t *testing.T) {
	for _, c := range []struct {
		step Step
		err  error
		want Result
	}{
		{Step{Kind: Check, Error: math.NaN(), Tolerance: 1}, nil, Failed},
		{Step{Kind: Check}, engine.ErrUnsupported, Unsupported},
		{Step{Kind: Check}, engine.ErrOutOfMemory, Failed},
		{Step{Kind: Workload}, engine.ErrOutOfMemory, LeftOut},
		{Step{Kind: Workload}, engine.ErrDeviceLost, Failed},
		{Step{Kind: Reconstruction, Error: 0.1, Tolerance: 0.03}, nil, Failed},
		{Step{Kind: Reconstruction}, &os.PathError{Err: syscall.ENOSPC}, LeftOut},
	} {
		c.step.judge(c.err)
		if c.step.Result != c.want || c.step.Message == "" || math.IsNaN(c.step.Error) {
			t.Errorf("%v gave %+v, want %s", c.err, c.step, c.want)
		}
	}
}

func TestThePlanHasEverythingInBothFamilies(t *testing.T) {
	steps := plan(Device{Variant: engine.Hardware}, Options{Time: time.Minute, BothFamilies: true})
	want := func(name string, variants ...engine.Variant) {
		for _, variant := range variants {
			if !slices.ContainsFunc(steps, func(s Step) bool { return s.Name == name && s.Variant == variant && s.allowed > 0 }) {
				t.Errorf("the plan lacks %s in the family %q", name, variant)
			}
		}
	}
	for _, c := range catalog.Checks() {
		want(c.Name, engine.Hardware, engine.Software)
	}
	for _, w := range catalog.Workloads(1) {
		if strings.HasPrefix(w.Name, "limit-") {
			want(w.Name, "")
		} else {
			want(w.Name, engine.Hardware, engine.Software)
		}
	}
	want("recon", engine.Hardware)
}

func TestPrivateTextIsTakenOut(t *testing.T) {
	p := privacyOf([]string{"gpu7.lab.example", `LAB\ada`, "Ada King", "nvidia", "10.0.24.1", ""}, []string{"/media/My Thesis"})
	for text, want := range map[string]string{
		"open /home/x/y.tif: no space left":                "open <path>: no space left",
		`at C:\Users\Ada King\a.dll`:                       "at <path> <path>",
		"in /media/My Thesis/out and ../up":                "in <path> and <path>",
		"ada ada on gpu7, gpu7.lab.example: adapter":       "<name> <name> on <name>, <name>: adapter",
		"GPU-7201de10-0410-0000-0100-000100000000 is lost": "GPU-<uuid> is lost",
		"tomo/flat_field: out of memory":                   "tomo/flat_field: out of memory",
	} {
		if got := p.message(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	got := p.device(Device{Name: "NVIDIA RX 470/480", Driver: "Mesa 24.0 (/opt/build) by ada"})
	if got.Name != "NVIDIA RX 470/480" || got.Driver != "Mesa 24.0 (<path>) by <name>" {
		t.Errorf("got %+v", got)
	}
}

func TestADriversTextStaysText(t *testing.T) {
	const text = "a|b ``\n# [c](d) <img> @e\u202e"
	page, _ := bothFiles(t, &Report{
		Device: Device{Name: text, Driver: text}, Steps: []Step{{Kind: Check, Name: "fft", Result: Failed, Message: text}},
	})
	const want = "``` a|b `` # [c](d) <img> @e  ```"
	if strings.Count(page, want) != 3 || strings.Count(page, "<img>") != 3 {
		t.Errorf("want %s three times, in:\n%s", want, page)
	}
}
