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
}

// app is what every command's Run method is given.
type app struct {
	globalFlags
	ctx            context.Context
	stdout, stderr io.Writer
}

// openDevice opens the device that the user chose.
func (a *app) openDevice() (*engine.Device, error) { return a.openVariant("") }

func (a *app) openVariant(variant engine.Variant) (*engine.Device, error) {
	return engine.Open(engine.Options{Device: a.Device, Variant: variant, Logger: slog.New(slog.NewTextHandler(a.stderr, nil))})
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

// progress shows a bar with the time left, on a terminal only.
func (a *app) progress(total int, what string) *progressbar.ProgressBar {
	file, ok := a.stderr.(*os.File)
	return progressbar.NewOptions(total,
		progressbar.OptionSetVisibility(ok && total > 1 && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
}
