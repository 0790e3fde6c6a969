package pipeline

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/recon"
)

// Other names for the types of package recon, which documents them.
type (
	// Recon is [recon.Plan].
	Recon = recon.Plan
	// ReconOptions is [recon.Options].
	ReconOptions = recon.Options
	// ReconInfo is [recon.Info].
	ReconInfo = recon.Info
	// Scan is [recon.Scan].
	Scan = recon.Scan
	// ScanOptions is [recon.ScanOptions].
	ScanOptions = recon.ScanOptions
	// ScanData is [recon.ScanData].
	ScanData = recon.ScanData
	// SaveOptions is [recon.SaveOptions].
	SaveOptions = recon.SaveOptions
	// Saved is [recon.Saved].
	Saved = recon.Saved
	// Repairs is [recon.Repairs].
	Repairs = recon.Repairs
	// FolderStatus is [recon.FolderStatus].
	FolderStatus = recon.FolderStatus
	// A Sink takes whole items of a stack, from index first on. It must not keep src.
	Sink = recon.Sink
)

// ErrNoAngles is [recon.ErrNoAngles].
var ErrNoAngles = recon.ErrNoAngles

// NewRecon is [recon.NewPlan].
func NewRecon(ctx context.Context, dev *engine.Device, scan *Scan, opts ReconOptions) (*Recon, error) {
	return recon.NewPlan(ctx, dev, scan, opts)
}

// OpenScan is [recon.OpenScan].
func OpenScan(path string, opts ScanOptions) (*Scan, error) { return recon.OpenScan(path, opts) }

// NewScan is [recon.NewScan].
func NewScan(data ScanData) (*Scan, error) { return recon.NewScan(data) }

// CheckFolder is [recon.CheckFolder].
func CheckFolder(dir string) (FolderStatus, error) { return recon.CheckFolder(dir) }
