package recon

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria/scoria/ops/tomo"
)

const maxBin = 64

// A binning says which of the stored frames' pixels a job's pixels are. A job sees its scan through one, so every
// stage and survey works in the job's pixels. Axes and rows that users give or are told stay in the file's.
type binning struct {
	// Binning's bins are stored ones, and fill whole blocks.
	tomo.Binning
	storedRows, storedBins int
}

func (s *Scan) binning() binning {
	whole := binning{tomo.Binning{Rows: 1, Columns: 1, End: s.bins}, s.rows, s.bins}
	return cmp.Or(s.binned, whole)
}

// changes reports whether the job's pixels are other than the file's.
func (b binning) changes() bool { return b.Columns > 1 || b.End-b.First < b.storedBins }

// settleBinning narrows the job's view of the scan to Options.Bin and the chosen columns.
func (j *job) settleBinning() error {
	rows, bins, factor := j.scan.rows, j.scan.bins, cmp.Or(j.opts.Bin, 1)
	first, end := j.opts.FirstColumn, cmp.Or(j.opts.EndColumn, bins)
	if first < 0 || first >= end || end > bins {
		return fmt.Errorf("columns %d:%d, want at least one within the detector's 0:%d", first, end, bins)
	}
	most := min(maxBin, end-first)
	if rows > 1 {
		most = min(most, rows)
	}
	if factor < 1 || factor > most {
		return fmt.Errorf("binning by %d, want 1 to %d for %d rows of %d columns", factor, most, rows, end-first)
	}
	b := binning{tomo.Binning{Rows: min(factor, rows), Columns: factor, First: first, End: end - (end-first)%factor}, rows, bins}
	if !b.changes() {
		return nil
	}
	if axis := j.opts.Axis; axis != nil && end-first < bins && (*axis < float64(first) || *axis > float64(end-1)) {
		return fmt.Errorf("the axis is at the file's column %g, want it within the columns %d:%d", *axis, first, end)
	}
	view := *j.scan
	view.binned, view.rows, view.bins = b, rows/b.Rows, (b.End-b.First)/factor
	j.scan = &view
	return nil
}

// binStage only records the choice. The input is binned as it is widened, before any stage.
func binStage(j *job) stage {
	parameters, b := values{}, j.scan.binning()
	if b.Columns > 1 {
		parameters["bin"] = b.Columns
	}
	if b.End-b.First < b.storedBins {
		parameters["columns"] = []int{b.First, b.End}
	}
	return stage{name: "bin", parameters: parameters}
}

// toFile returns the file's column at one of the job's, and fromFile the reverse. Neither undoes a flip.
func (b binning) toFile(column float64) float64 {
	return b.firstCentre() + column*float64(b.Columns)
}

func (b binning) fromFile(column float64) float64 {
	return (column - b.firstCentre()) / float64(b.Columns)
}

func (b binning) firstCentre() float64 { return float64(b.First) + float64(b.Columns-1)/2 }

// mirrored is the same choice, in frames whose left and right are swapped.
func (b binning) mirrored() binning {
	b.First, b.End = b.storedBins-b.End, b.storedBins-b.First
	return b
}

// rowsOf returns the job's rows that meet the file's [first, end). Blocks count from the detector's top,
// so a slice is the same whichever rows are asked for.
func (j *job) rowsOf(first, end int) (int, int, error) {
	b := j.scan.binning()
	if first < 0 || first >= end || end > b.storedRows {
		return 0, 0, fmt.Errorf("rows %d:%d, want at least one within the detector's 0:%d", first, end, b.storedRows)
	}
	if whole := j.scan.rows * b.Rows; first >= whole {
		return 0, 0, fmt.Errorf("rows %d:%d, want at least one within 0:%d, which fill blocks of %d", first, end, whole, b.Rows)
	}
	return first / b.Rows, min((end+b.Rows-1)/b.Rows, j.scan.rows), nil
}

// onHost bins whole stored lines for a survey.
func (b binning) onHost(lines []float32) []float32 {
	if !b.changes() {
		return lines
	}
	binned := make([]float32, 0, len(lines)/(b.Rows*b.Columns))
	for block := range slices.Chunk(lines, b.Rows*b.storedBins) {
		for left := b.First; left < b.End; left += b.Columns {
			sum := 0.0
			for line := range slices.Chunk(block, b.storedBins) {
				for _, value := range line[left:][:b.Columns] {
					sum += float64(value)
				}
			}
			binned = append(binned, float32(sum/float64(b.Rows*b.Columns)))
		}
	}
	return binned
}
