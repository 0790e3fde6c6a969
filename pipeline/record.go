package pipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/scoria/scoria/internal/version"
	"github.com/scoria/scoria/ops/tomo"
)

// A folder's record and the names of its slices are a stored format. Every later release reads this version;
// a change that an earlier release would misread takes a new one.
const (
	recordName    = "scoria-recon.json"
	recordVersion = 1
	// maxRecordRows bounds what a damaged record can make us allocate.
	maxRecordRows = 1 << 24
)

// record says how an output was made. A folder's is written once, before any slice, and never changed.
type record struct {
	FormatVersion int        `json:"format_version"`
	RunID         string     `json:"run_id"`
	Version       string     `json:"version"`
	Device        string     `json:"device"`
	Input         string     `json:"input"`
	Axis          float64    `json:"axis"`
	AxisFound     bool       `json:"axis_found"`
	OpenBeam      float64    `json:"open_beam"`
	Parameters    parameters `json:"parameters"`
}

// parameters, with the axis, are all that decides the slices. The scan is known by its content and not its
// path, which may differ between machines.
type parameters struct {
	ScanShape     []int     `json:"scan_shape"`
	ScanDigest    string    `json:"scan_digest"`
	AngleDigest   string    `json:"angle_digest"`
	FlatPositions []int     `json:"flat_positions"`
	Rows          []int     `json:"rows"`
	Sweep         []float64 `json:"sweep,omitempty"`
	Log           bool      `json:"log"`
	AirBins       int       `json:"air_bins"`
	RingWindow    int       `json:"ring_window"`
	Filter        string    `json:"filter"`
	Padding       string    `json:"padding"`
	Method        string    `json:"method"`
	SliceShape    []int     `json:"slice_shape"`
	Grid          string    `json:"grid"`
	Circle        bool      `json:"circle"`
}

func readRecord(dir string) (r record, err error) {
	path := filepath.Join(dir, recordName)
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	if r.FormatVersion > recordVersion {
		return r, fmt.Errorf("%s has format version %d, but this release reads up to %d: use a newer Scoria", path, r.FormatVersion, recordVersion)
	}
	if p := r.Parameters; err == nil && (r.FormatVersion < 1 || len(p.SliceShape) != 2 || len(p.Rows) != 2 ||
		p.Rows[0] < 0 || p.Rows[0] >= p.Rows[1] || p.Rows[1] > maxRecordRows) {
		err = errors.New("its version, rows or slice shape are missing or out of range")
	}
	if err != nil {
		return r, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return r, nil
}

// differences lists what keeps a new job from continuing an earlier one.
func (r record) differences(earlier record) string {
	now, then := jsonFields(r.Parameters), jsonFields(earlier.Parameters)
	now["sweep"], then["sweep"] = r.Parameters.Sweep, earlier.Parameters.Sweep
	// Two devices may round a found axis differently, and then the earlier one stands.
	if !r.AxisFound || !earlier.AxisFound {
		now["axis"], then["axis"] = r.Axis, earlier.Axis
	}
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		switch was, is := fmt.Sprint(then[name]), fmt.Sprint(now[name]); {
		case was == is:
		case name == "scan_digest":
			differences = append(differences, "the projections, flats or darks are not the same")
		case name == "angle_digest":
			differences = append(differences, "the angles are not the same")
		default:
			differences = append(differences, fmt.Sprintf("%s was %s and is now %s", name, was, is))
		}
	}
	return strings.Join(differences, "; ")
}

// count is the number of slices.
func (r record) count() int {
	if p := r.Parameters; len(p.Sweep) == 0 {
		return p.Rows[1] - p.Rows[0]
	}
	return len(r.Parameters.Sweep)
}

// sliceNames matches every name that sliceName gives.
var sliceNames = regexp.MustCompile(`^(slice_\d{5,}|centre_\d{5}\.\d\d)\.tif$`)

// sliceName gives names that sort as the slices do.
func (r record) sliceName(index int) string {
	p := r.Parameters
	if len(p.Sweep) > 0 {
		return fmt.Sprintf("centre_%08.2f.tif", p.Sweep[index])
	}
	return fmt.Sprintf("slice_%0*d.tif", max(5, len(fmt.Sprint(p.Rows[1]-1))), p.Rows[0]+index)
}

func (j *saveJob) newRecord() record {
	opts, g := j.opts, j.geometry
	p := parameters{
		ScanShape: []int{len(g.Angles), j.scan.rows, g.Bins}, ScanDigest: j.sample, AngleDigest: digest(g.Angles),
		FlatPositions: append([]int{}, j.scan.flatPositions...), Rows: []int{j.FirstRow, j.EndRow}, Sweep: slices.Clone(j.sweep),
		Log: !opts.NoLog, AirBins: opts.AirBins, Filter: string(cmp.Or(opts.Filter.Window, "ram-lak")), Padding: string(opts.Filter.Padding),
		Method: string(cmp.Or(opts.Method, tomo.Direct)), SliceShape: []int{j.info.Height, j.info.Width}, Grid: string(cmp.Or(g.Grid, "centred")), Circle: !opts.NoCircle,
	}
	if opts.Rings != nil {
		p.RingWindow = cmp.Or(opts.Rings.Window, 21)
	}
	if opts.Filter.Response != nil {
		p.Filter = "response " + digest(opts.Filter.Response)
	}
	return record{
		FormatVersion: recordVersion, RunID: uuid.NewString(), Version: version.Module(), Device: j.dev.Info().Name, Input: j.scan.path,
		Axis: j.info.Axis, AxisFound: opts.Axis == nil, OpenBeam: j.info.OpenBeam, Parameters: p,
	}
}

// flatten gives a record as one level of attributes.
func (r record) flatten() map[string]any {
	flat := jsonFields(r)
	delete(flat, "parameters")
	maps.Copy(flat, jsonFields(r.Parameters))
	return flat
}

// jsonFields maps a struct's JSON names to its values, which keep their Go types. Nil slices are left out.
func jsonFields(value any) map[string]any {
	fields := map[string]any{}
	for field, v := range reflect.ValueOf(value).Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); v.Kind() != reflect.Slice || !v.IsNil() {
			fields[name] = v.Interface()
		}
	}
	return fields
}
