package reconjob

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/recon"
)

// flawFlags are recon's flags for the axis's flaws, and for choosing projections.
type flawFlags struct {
	Tilt            tiltFlag  `placeholder:"auto|DEG" help:"Turn upright an axis that leans: positive if its column grows with the row."`
	HalfAcquisition bool      `help:"For a full turn with the axis off centre: widen the slice to the reach of the detector's far end."`
	Projections     rangeFlag `placeholder:"A:B[:STEP]" help:"Only the projections from A up to, but without, B."`
	Skip            skipFlag  `placeholder:"LIST" help:"Leave out these projections, as in 7,40:44, and weigh their neighbours up."`

	// findings are for the summary. A run learns some only after its record is written.
	findings map[string]any
}

func (f *flawFlags) setFlawOptions(opts *recon.Options) {
	opts.Tilt, opts.FindTilt, opts.HalfAcquisition = f.Tilt.given, f.Tilt.find, f.HalfAcquisition
	opts.Projections, opts.Skip = recon.Range(f.Projections), f.Skip
	f.findings = map[string]any{"tilt": 0, "lost_projections": []int{}, "outlying_field_pixels": 0}
	tell := opts.OnEvent
	opts.OnEvent = func(event recon.Event) {
		if event.Kind == recon.ProjectionsLost {
			f.findings["lost_projections"] = event.Values["projections"]
		}
		if event.Kind == recon.FieldOutliers {
			f.findings["outlying_field_pixels"] = event.Values["pixels"]
		}
		tell(event)
	}
}

// tiltFlag is a number of degrees, or "auto".
type tiltFlag struct {
	axisFlag
	find bool
}

func (f *tiltFlag) UnmarshalText(text []byte) error {
	f.find = string(text) == "auto"
	return f.axisFlag.UnmarshalText(text)
}

// rangeFlag is "A:B" or "A:B:STEP", where A and B may be left out.
type rangeFlag recon.Range

func (f *rangeFlag) UnmarshalText(text []byte) error {
	ends, step := string(text), "1"
	if strings.Count(ends, ":") == 2 {
		last := strings.LastIndex(ends, ":")
		ends, step = ends[:last], ends[last+1:]
	}
	var span rowsFlag
	endsErr := span.UnmarshalText([]byte(ends))
	stride, stepErr := strconv.Atoi(step)
	if endsErr != nil || stepErr != nil || stride < 1 {
		return fmt.Errorf("%q, want A:B or A:B:STEP such as 0:900:2, with A at least 0 and below B, and a step of at least 1", text)
	}
	*f = rangeFlag{First: span.first, End: span.end, Step: stride}
	return nil
}

// skipFlag is numbers and "A:B" ranges, between commas. Given again, it adds to them.
type skipFlag []int

// maxProjections is the most that a scan can have.
const maxProjections = 1 << 20

func (f *skipFlag) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(string(text), ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(item), ":")
		first, err := strconv.Atoi(from)
		end := first + 1
		if isRange && err == nil {
			end, err = strconv.Atoi(to)
		}
		if err != nil || first < 0 || end <= first || end > maxProjections || len(*f) > maxProjections {
			return fmt.Errorf("%q, want projections from 0 to %d, such as 7 or 7,40:44, where 44 is not included", item, maxProjections-1)
		}
		*f = slices.Grow(*f, end-first)
		for projection := first; projection < end; projection++ {
			*f = append(*f, projection)
		}
	}
	return nil
}
