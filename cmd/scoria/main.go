// Scoria runs tomography, FFT, point-cloud, attention and graph ops on any Vulkan device.
// Run scoria --help for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/scoria/scoria/cmd/internal/reconjob"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

type commandLine struct {
	globalFlags `embed:""`

	Devices     devicesCommand     `cmd:"" help:"List the Vulkan devices, best first."`
	Selftest    selftestCommand    `cmd:"" help:"Check each op against a reference on this device."`
	Demo        demoCommand        `cmd:"" help:"Reconstruct a phantom, and report the error and the speed."`
	Simulate    simulateCommand    `cmd:"" help:"Write a simulated raw scan with common flaws, to try recon on."`
	FBP         fbpCommand         `cmd:"" name:"fbp" help:"Reconstruct slices from sinograms by filtered backprojection."`
	Recon       reconCommand       `cmd:"" help:"Reconstruct a raw scan: flats, darks, rotation axis and all."`
	ReconCheck  reconCheckCommand  `cmd:"" help:"Check that a folder from recon has all its slices."`
	Project     projectCommand     `cmd:"" help:"Give the line integrals through a volume, for a parallel, fan or cone beam."`
	FFT         fftCommand         `cmd:"" name:"fft" help:"Fourier-transform an array, as NumPy does."`
	Interpolate interpolateCommand `cmd:"" help:"Give each point the features of its three nearest centres, forward and backward."`
	Attend      attendCommand      `cmd:"" help:"Run multi-scale deformable attention, forward and backward."`
	GraphCache  graphCacheCommand  `cmd:"" help:"Replay batches of keys through a graph cache, and report its miss rate."`
	Bench       benchCommand       `cmd:"" help:"Time the reference workloads."`
	Tune        tuneCommand        `cmd:"" help:"Time the kernels' few choices on this device, and keep the winners."`
	Report      reportCommand      `cmd:"" help:"Check and time this device in five minutes, and write a page to send us."`
	Version     versionCommand     `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var line commandLine
	helped := false
	parsed, err := kong.Must(&line,
		kong.Name("scoria"),
		kong.Description("Compute on any Vulkan device."),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.WithHyphenPrefixedParameters(true), // as in --angle-range -90:90
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	).Parse(args)
	if err == nil && !helped {
		err = line.check(parsed.Selected().Name)
	}
	switch {
	case helped:
		return 0
	case err != nil:
		err = usageError{err}
	default:
		a := &app{globalFlags: line.globalFlags, args: args, ctx: ctx, stdout: stdout, stderr: stderr}
		err = parsed.Run(a)
	}

	if err == nil {
		return 0
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stderr, "scoria: %v\nSee scoria --help.\n", usage)
		return exitUsage
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(stderr, "scoria: %s\n", reconjob.WithMend(err))
	return exitFailure
}

// usageError is a fault in the command line itself, as opposed to the files that it names.
type usageError struct{ error }
