package pipeline_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

func TestTheOtherNamesOfReconReconstruct(t *testing.T) {
	dev, dir := gputest.Open(t, engine.Options{}), t.TempDir()
	scan, err := pipeline.NewScan(pipeline.ScanData{Rows: 3, Bins: 8, Projections: slices.Repeat([]float32{1}, 6*3*8)})
	gputest.Check(t, err)
	if _, err := pipeline.NewRecon(t.Context(), dev, scan, pipeline.ReconOptions{}); !errors.Is(err, pipeline.ErrNoAngles) {
		t.Errorf("with no angles: %v", err)
	}
	plan, err := pipeline.NewRecon(t.Context(), dev, scan, pipeline.ReconOptions{Angles: tomo.HalfTurn(6)})
	gputest.Check(t, err)
	_, err = plan.Save(t.Context(), dir, pipeline.SaveOptions{})
	gputest.Check(t, err)
	if status, err := pipeline.CheckFolder(dir); err != nil || status.Slices != 3 || len(status.Missing) > 0 {
		t.Errorf("the folder's status is %+v (%v)", status, err)
	}

	stack, err := pipeline.OpenScan(dir, pipeline.ScanOptions{})
	gputest.Check(t, err)
	defer stack.Close()
	if count, height, width := stack.Shape(); count != 3 || height != 8 || width != 8 {
		t.Errorf("the folder holds %d images of %dx%d", count, height, width)
	}
}
