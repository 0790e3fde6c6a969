package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
)

type globalFlags struct {
	Device string `placeholder:"DEVICE" help:"The device's index, UUID or part of its name. Default: $$SCORIA_DEVICE, then the best."`
	JSON   bool   `name:"json" help:"Print a summary as JSON on standard output."`

	SubmissionWork float64 `group:"Device flags" placeholder:"OPS" help:"The most operations in one submission, such as 1e9. Lower it if the device is lost."`
	Variant        string  `group:"Device flags" enum:"auto,hardware,software,all" default:"auto" help:"The family of kernels: ${enum}. Only bench and report take all."`
	Staging        bool    `group:"Device flags" help:"Transfer through staging buffers, as on a discrete GPU."`
}

// maxSubmissionWork leaves room in an int for sums of work.
const maxSubmissionWork = 1e18

func (f globalFlags) check(command string) error {
	if work := f.SubmissionWork; work != 0 && !(work >= 1 && work <= maxSubmissionWork) {
		return fmt.Errorf("--submission-work %g, want 1 to %g", work, maxSubmissionWork)
	}
	if f.Variant == "all" && command != "bench" && command != "report" {
		return fmt.Errorf("--variant all is for bench and report: give %s auto, hardware or software", command)
	}
	return nil
}

// variants lists the families of kernels that --variant asks for. The empty one is the device's own.
func (f globalFlags) variants() []engine.Variant {
	switch f.Variant {
	case "auto":
		return []engine.Variant{""}
	case "all":
		return []engine.Variant{engine.Hardware, engine.Software}
	}
	return []engine.Variant{engine.Variant(f.Variant)}
}

// app is what every command's Run method is given.
type app struct {
	globalFlags
	args           []string // the whole command line
	ctx            context.Context
	stdout, stderr io.Writer
}

// openDevice opens the device that the user chose.
func (a *app) openDevice() (*engine.Device, error) { return engine.Open(a.deviceOptions()) }

// deviceOptions are what the global flags ask of a device.
func (a *app) deviceOptions() engine.Options {
	return engine.Options{
		Device:       a.Device,
		Variant:      a.variants()[0],
		ForceStaging: a.Staging,
		Limits:       engine.Limits{SubmissionWork: int(a.SubmissionWork)},
		Logger:       slog.New(slog.NewTextHandler(a.stderr, nil)),
	}
}

// openArray opens an input, and passes on any signs that its data is incomplete.
func (a *app) openArray(path string) (*arrayfile.Array, error) {
	array, err := arrayfile.Open(path)
	if err == nil {
		a.warn(array.Warnings())
	}
	return array, err
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.notef("Warning: %s.", warning)
	}
}

// notef tells the user something, on standard error.
func (a *app) notef(format string, args ...any) { fmt.Fprintf(a.stderr, format+"\n", args...) }

// summarize prints one line of JSON, if the user asked for that.
func (a *app) summarize(summary any) error {
	if !a.JSON {
		return nil
	}
	return json.NewEncoder(a.stdout).Encode(summary)
}

// onTerminal reports whether messages go to one.
func (a *app) onTerminal() bool {
	file, ok := a.stderr.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress shows a bar with the time left, on a terminal only.
func (a *app) progress(total int, what string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetVisibility(total > 1 && a.onTerminal()),
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
}
