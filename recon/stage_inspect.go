package recon

import (
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// inspectStage looks in every sinogram for zingers and stripes, and warns of those that no stage will mend.
func inspectStage(j *job) stage {
	var (
		mutex      sync.Mutex // slabs may finish at the same time
		total      tomo.Flaws
		rows, bins int
	)
	return stage{
		name: "inspect",
		record: func(r *engine.Recorder, s *deviceSlab) {
			own := s.data.Slice(s.margin, s.data.Shape()[0]-s.margin)
			shape := own.Shape()
			tomo.CountFlaws(r, own, tomo.FlawOptions{Axis: j.stripeAxis()}, func(found tomo.Flaws) {
				mutex.Lock()
				defer mutex.Unlock()
				rows, bins = rows+shape[0], shape[2]
				total = tomo.Flaws{
					Zingers: total.Zingers + found.Zingers, RowsSeen: total.RowsSeen + found.RowsSeen,
					BadColumns: total.BadColumns + found.BadColumns, LastBadColumn: max(total.LastBadColumn, found.LastBadColumn),
					Stripes: total.Stripes + found.Stripes, LastStripe: max(total.LastStripe, found.LastStripe),
				}
			})
		},
		finish: func(*outcome) { j.reportFlaws(total, rows, bins) },
	}
}

func (j *job) reportFlaws(found tomo.Flaws, rows, bins int) {
	// Below these, the noise of a large scan could raise a warning, and few slices would show a flaw.
	const mostPixelsPerZinger, mostRowsPerStripe = 100_000, 16
	if pixels := found.RowsSeen * bins; !j.opts.Zingers && found.Zingers > 1 && pixels <= mostPixelsPerZinger*found.Zingers {
		j.warn(ZingersFound, values{"share": float64(found.Zingers) / float64(pixels)},
			"about one pixel in %d is a zinger, which leaves a streak.", pixels/found.Zingers)
	}

	method := j.ringMethod()
	facts := values{"columns": found.BadColumns, "rows": rows, "column": j.storedColumn(float64(found.LastBadColumn))}
	switch {
	case found.BadColumns == 0:
	case method == tomo.BadColumns || method == tomo.AllStripes:
		j.note(BadColumnsFilled, facts, "Interpolated stuck or flickering pixels, such as in column %v: %d or more.",
			facts["column"], found.BadColumns)
	default:
		j.warn(BadColumnsFound, facts, "stuck or flickering pixels leave rings: %d in %s, such as in column %v.",
			found.BadColumns, rowCount(rows), facts["column"])
	}

	if found.Stripes > 0 && rows <= mostRowsPerStripe*found.Stripes && (method == "" || method == tomo.BadColumns) {
		column := j.storedColumn(float64(found.LastStripe))
		j.warn(StripesFound, values{"stripes": found.Stripes, "rows": rows, "column": column},
			"stripes of 3%% or more leave rings: %d in %s, such as at column %v.", found.Stripes, rowCount(rows), column)
	}
}

func rowCount(rows int) string {
	if rows == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", rows)
}
