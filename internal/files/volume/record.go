package volume

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// A folder's record and the names of its slices are a stored format. Every later release reads each version;
// a change that an earlier release would misread takes a new one.
const (
	recordName = "scoria-recon.json"
	// FormatVersion is that of new outputs.
	FormatVersion = 2
	// maxRecordRows and maxRecordSide bound what a damaged record can make us allocate.
	maxRecordRows = 1 << 24
	maxRecordSide = 1 << 16
)

var errDamaged = errors.New("is damaged")

// A Record says how an output was made. A folder's is written before any slice, and stays as it is.
type Record struct {
	FormatVersion int     `json:"format_version"`
	RunID         string  `json:"run_id"`
	Version       string  `json:"version"`
	Device        string  `json:"device"`
	Input         string  `json:"input"`
	Axis          float64 `json:"axis"`
	AxisFound     bool    `json:"axis_found"`
	OpenBeam      float64 `json:"open_beam"`
	// Parameters, with the axis, are all that decides the slices. They are compared as JSON, and include those
	// of a layout.
	Parameters map[string]any `json:"parameters"`
}

// layout is the parameters that say which files a folder has.
type layout struct {
	Rows       []int     `json:"rows"`
	Sweep      []float64 `json:"sweep"`
	SliceShape []int     `json:"slice_shape"`
	// Bin is how many rows make a slice. It, Type and Container are left out for 1, float32 and TIFF files.
	Bin       int    `json:"bin"`
	Type      string `json:"dtype"`
	Container string `json:"container"`
}

func (r Record) layout() (l layout, err error) {
	if err := json.Unmarshal([]byte(toJSON(r.Parameters)), &l); err != nil {
		return l, err
	}
	validRows := len(l.Rows) == 2 && l.Rows[0] >= 0 && l.Rows[0] < l.Rows[1] && l.Rows[1] <= maxRecordRows
	validShape := len(l.SliceShape) == 2 && slices.Min(l.SliceShape) >= 1 && slices.Max(l.SliceShape) <= maxRecordSide
	l.Bin = min(max(l.Bin, 1), maxRecordRows)
	if r.FormatVersion < 1 || !validRows || !validShape {
		return l, errors.New("its version, rows or slice shape are missing or out of range")
	}
	return l, nil
}

// ReadRecord returns the record of a folder. The error matches fs.ErrNotExist if there is none.
func ReadRecord(dir string) (r Record, err error) {
	path := inside(dir, recordName)
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	if r.FormatVersion > FormatVersion {
		return r, fmt.Errorf("%s has format version %d, but this release reads up to %d: use a newer Scoria",
			path, r.FormatVersion, FormatVersion)
	}
	if err == nil {
		_, err = r.layout()
	}
	if err != nil {
		return r, fmt.Errorf("%s %w: %w", path, errDamaged, err)
	}
	return r, nil
}

// Flat gives a record as one level of attributes.
func (r Record) Flat() map[string]any {
	flat := map[string]any{
		"format_version": r.FormatVersion, "run_id": r.RunID, "version": r.Version, "device": r.Device,
		"input": r.Input, "axis": r.Axis, "axis_found": r.AxisFound, "open_beam": r.OpenBeam,
	}
	maps.Copy(flat, r.Parameters)
	return flat
}

// differences lists what keeps a new job from continuing an earlier one.
func (r Record) differences(earlier Record) string {
	now, then := maps.Clone(r.Parameters), maps.Clone(earlier.Parameters)
	// Two devices may round a found axis differently, and then the earlier one stands.
	if !r.AxisFound || !earlier.AxisFound {
		now["axis"], then["axis"] = r.Axis, earlier.Axis
	}
	both := maps.Clone(now)
	maps.Copy(both, then)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		switch was, is := spell(then[name]), spell(now[name]); {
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

// spell gives a value the same text before it is stored and after it is read back.
func spell(value any) string {
	var stored any
	decoder := json.NewDecoder(strings.NewReader(toJSON(value)))
	decoder.UseNumber()
	if decoder.Decode(&stored) != nil || stored == nil {
		return "not set"
	}
	return fmt.Sprint(stored)
}

// toJSON returns "" for a value that JSON cannot hold, which no record can be written with either.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func writeJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}
