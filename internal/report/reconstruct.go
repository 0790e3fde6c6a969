package report

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// reconstruct writes a raw scan as TIFF, times what scoria recon would do with it, and compares every slice with the
// truth. The axis is left to be found.
func (s *Step) reconstruct(ctx context.Context, dev *engine.Device, dir string, truth phantom.Scan) error {
	s.About = fmt.Sprintf("%d projections of %d × %d, from 16-bit TIFF to 32-bit TIFF", truth.Angles, truth.Rows, truth.Bins)
	in := func(name string) string { return filepath.Join(dir, name+".tif") }
	if err := saveFrames(in("flat"), truth, 1, func(int) []uint16 { return truth.Flat() }); err != nil {
		return err
	}
	if err := saveFrames(in("dark"), truth, 1, func(int) []uint16 { return truth.Dark() }); err != nil {
		return err
	}
	if err := saveFrames(in("scan"), truth, truth.Angles, truth.Projection); err != nil {
		return err
	}

	start := time.Now()
	scan, err := recon.OpenScan(in("scan"), recon.ScanOptions{Flats: in("flat"), Darks: in("dark")})
	if err != nil {
		return err
	}
	defer scan.Close()
	job, err := recon.NewPlan(ctx, dev, scan, recon.Options{Angles: tomo.HalfTurn(truth.Angles)})
	if err != nil {
		return err
	}
	var profile engine.Profile
	if _, err := job.Save(engine.WithProfile(ctx, &profile), in("volume"), recon.SaveOptions{}); err != nil {
		return err
	}
	s.Seconds, s.DeviceSeconds = time.Since(start).Seconds(), profile.Total().Seconds()
	s.Rate, s.Unit = 1e-9*float64(truth.Rows*truth.Bins*truth.Bins*truth.Angles)/s.Seconds, "GUPS"

	s.Error, err = worstSlice(in("volume"), truth)
	return err
}

func saveFrames(path string, truth phantom.Scan, count int, frame func(index int) []uint16) error {
	file, err := arrayfile.Create[uint16](path, []int{count, truth.Rows, truth.Bins}, arrayfile.CreateOptions{})
	if err != nil {
		return err
	}
	defer file.Abort()
	for i := range count {
		if err := file.Append(frame(i)); err != nil {
			return err
		}
	}
	return file.Commit()
}

func worstSlice(path string, truth phantom.Scan) (worst float64, err error) {
	volume, err := arrayfile.Open(path)
	if err != nil {
		return 0, err
	}
	defer volume.Close()
	slice := make([]float32, truth.Bins*truth.Bins)
	for row := range truth.Rows {
		if err := arrayfile.ReadBox(volume, slice, []int{row, 0, 0}, []int{1, truth.Bins, truth.Bins}); err != nil {
			return 0, err
		}
		worst = max(worst, truth.Error(row, slice))
	}
	return worst, nil
}
