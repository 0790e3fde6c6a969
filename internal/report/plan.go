package report

import (
	"slices"
	"strings"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/reference/phantom"
)

// The limits. The first three are workloads of the catalog.
const (
	limitTransfer   = "limit-transfer"
	limitCopy       = "limit-copy"
	limitArithmetic = "limit-arithmetic"
	limitUpload     = "upload"
	limitDownload   = "download"
)

const (
	openingTime = 30 * time.Second
	// checkTime is some ten times what the slowest check takes on a software driver, with nothing in its caches.
	checkTime = 30 * time.Second
)

// plan lists the steps with those that matter most first, since time may run out. No step may take more than a part
// of the time, so that a slow one leaves room for the rest.
func plan(device Device, opts Options) []Step {
	scale, own := scaleFor(device), device.Variant
	families := []engine.Variant{own}
	if opts.BothFamilies {
		families = append(families, map[engine.Variant]engine.Variant{
			engine.Hardware: engine.Software, engine.Software: engine.Hardware,
		}[own])
	}
	var checks, workloads, extras, limits []Step
	for _, variant := range families {
		for _, c := range catalog.Checks() {
			checks = append(checks, Step{
				Kind: Check, Name: c.Name, Variant: variant, Tolerance: c.Tolerance, allowed: max(checkTime, opts.Time/9),
			})
		}
		for _, w := range catalog.Workloads(1) {
			step := Step{Kind: Workload, Name: w.Name, Variant: variant, Scale: scale, allowed: opts.Time / 12}
			if !w.Extra {
				workloads = append(workloads, step)
			} else if !strings.HasPrefix(w.Name, "limit-") {
				step.Scale = max(1, scale/8) // these are larger to begin with
				extras = append(extras, step)
			}
		}
	}
	for _, name := range []string{limitTransfer, limitCopy, limitArithmetic, limitUpload, limitDownload} {
		limits = append(limits, Step{Kind: Limit, Name: name, Scale: scale, allowed: opts.Time / 12})
	}
	reconstruction := Step{
		Kind: Reconstruction, Name: "recon", Variant: own, Scale: scale, Tolerance: phantom.ScanTolerance, allowed: opts.Time / 5,
	}
	ownChecks := len(catalog.Checks())
	return slices.Concat(checks[:ownChecks], limits, []Step{reconstruction}, checks[ownChecks:], workloads, extras)
}

// scaleFor returns a size of work that fills the device, and outgrows its caches.
func scaleFor(device Device) int {
	switch {
	case device.Kind == engine.CPU:
		return 1
	case device.Kind == engine.DiscreteGPU && device.MemoryBytes > 7<<30:
		return 16
	default:
		return 4
	}
}

// scanFor returns the scan of a scale. Its two files take from 30 to 800 MB.
func scanFor(scale int) phantom.Scan {
	switch {
	case scale >= 16:
		return phantom.Scan{Angles: 1800, Rows: 32, Bins: 2048}
	case scale >= 4:
		return phantom.Scan{Angles: 900, Rows: 32, Bins: 1024}
	default:
		return phantom.Scan{Angles: 720, Rows: 16, Bins: 512}
	}
}
