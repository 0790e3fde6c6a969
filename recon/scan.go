package recon

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/scanfile"
)

// Scan is a raw scan: projections, with any flat and dark fields. It is safe for concurrent use.
type Scan struct {
	path          string
	inputs        []string         // the paths that it was opened by
	file          *scanfile.Scan   // nil for a scan in memory
	stacks        []rowcache.Stack // which hold the frames
	rows, bins    int
	binned        binning // zero, except in a job's view that has other rows and bins than the file
	projections   frames
	darks         *frames
	flats         []frames
	flatPositions []int
	chosen        []int // if only some of the file's projections are in view, their numbers
}

// frames is a sequence of detector images.
type frames struct {
	count int
	// stack is one of the scan's, and indices are the frames' places in it.
	stack   int
	indices []int
	pixel   arrayfile.Type // an integer of 8 or 16 bits, or float32
}

// ScanOptions name arrays that take the place of a scan's own fields. Each is one frame or a stack of them.
type ScanOptions struct {
	Flats string
	// FlatsAfter were taken after the last projection. Flats are interpolated from the earlier ones to these.
	FlatsAfter string
	Darks      string
}

// OpenScan opens an NXtomo or Data Exchange file, or an array of shape (angles, rows, bins) or (angles, bins):
// NPY, TIFF, EDF, "file.h5::/path", a folder of images, or a pattern such as "scan/proj_*.tif".
// It reads headers only. HDF5 needs the system's libhdf5.
func OpenScan(path string, opts ScanOptions) (*Scan, error) {
	return OpenScanArrays(path, opts, ScanArrays{})
}

func scanOfFile(file *scanfile.Scan, path string, inputs []string) *Scan {
	s := &Scan{path: path, file: file, rows: file.Height, bins: file.Width, stacks: file.Stacks()}
	s.projections = s.fileFrames(file.Projections)
	s.inputs = anchored(inputs...)
	if file.Darks != nil {
		s.darks = new(s.fileFrames(file.Darks))
	}
	for _, group := range file.Flats {
		s.flats, s.flatPositions = append(s.flats, s.fileFrames(group.Frames)), append(s.flatPositions, group.Position)
	}
	return s
}

// anchored keeps paths right if the program changes its working folder. It drops empty ones.
func anchored(paths ...string) (absolute []string) {
	dir, err := os.Getwd()
	for _, path := range paths {
		switch {
		case path == "":
		case err != nil || filepath.IsAbs(path):
			absolute = append(absolute, path)
		default: // not cleaned, since ".." may follow a symbolic link
			absolute = append(absolute, dir+string(filepath.Separator)+path)
		}
	}
	return absolute
}

func (s *Scan) fileFrames(file *scanfile.Frames) frames {
	stack, indices := s.file.Locate(file)
	return frames{count: file.Len(), stack: stack, indices: indices, pixel: file.Type()}
}

// ScanData is a scan in memory. Each slice is a whole number of frames of Rows by Bins.
// Only Projections is needed; see [ScanOptions] for the rest.
type ScanData struct {
	Rows, Bins               int
	Projections              []float32
	Flats, FlatsAfter, Darks []float32
}

// NewScan makes a scan of data, which it keeps and never changes.
func NewScan(data ScanData) (*Scan, error) {
	if data.Rows < 1 || data.Bins < 1 || data.Rows > math.MaxInt/data.Bins || len(data.Projections) == 0 {
		return nil, fmt.Errorf("recon.NewScan: %d values in frames of %d rows and %d bins, want at least one of each",
			len(data.Projections), data.Rows, data.Bins)
	}
	for _, values := range [][]float32{data.Projections, data.Flats, data.FlatsAfter, data.Darks} {
		if len(values)%(data.Rows*data.Bins) != 0 {
			return nil, fmt.Errorf("recon.NewScan: %d values, want whole frames of %d rows and %d bins", len(values), data.Rows, data.Bins)
		}
	}
	s := &Scan{rows: data.Rows, bins: data.Bins}
	s.projections = s.addStack(data.Projections)
	if len(data.Darks) > 0 {
		s.darks = new(s.addStack(data.Darks))
	}
	for i, flats := range [][]float32{data.Flats, data.FlatsAfter} {
		if len(flats) > 0 {
			s.flats, s.flatPositions = append(s.flats, s.addStack(flats)), append(s.flatPositions, i*s.projections.count)
		}
	}
	return s, nil
}

// addStack makes frames of values in memory.
func (s *Scan) addStack(values []float32) frames {
	count, stored, line := len(values)/(s.rows*s.bins), view[byte](values), 4*s.bins
	f := frames{count: count, stack: len(s.stacks), indices: indexRange(0, count), pixel: arrayfile.Float32}
	s.stacks = append(s.stacks, rowcache.Stack{
		Frames: count, Rows: s.rows, LineBytes: line, ChunkFrames: 1, ChunkRows: 1, Used: f.indices,
		Read: func(dst []byte, frame, frames, row, rows int) error {
			for i := range frames {
				copy(dst[i*rows*line:][:rows*line], stored[((frame+i)*s.rows+row)*line:])
			}
			return nil
		},
	})
	return f
}

// Shape returns the number of projections, and the detector's rows and bins. A sinogram has one row.
func (s *Scan) Shape() (projections, rows, bins int) { return s.projections.count, s.rows, s.bins }

// Angles returns the angles that the file records, in radians, or [ErrNoAngles]. unit is "rad", "deg" or "mrad".
// If it is empty or "auto", the file's unit is used, or else the only one that the values fit, and note says which.
// Failing that, the error matches [ErrAngleUnit].
func (s *Scan) Angles(unit string) (radians []float64, note string, err error) {
	if s.file == nil {
		return resolveAngles(s.path, unit, func() (angles.List, error) { return angles.List{}, ErrNoAngles })
	}
	return resolveAngles(s.path, unit, s.file.Angles)
}

// ReadAngles is as [Scan.Angles], for the angles in an array or text file. That has an entry for each projection or,
// for NXtomo, for each frame; those of flats and darks are then ignored.
func (s *Scan) ReadAngles(path, unit string) (radians []float64, note string, err error) {
	selection := angles.Selection{Projections: s.projections.count}
	if s.file != nil {
		selection = s.file.Selection()
	}
	return resolveAngles(path, unit, func() (angles.List, error) { return angles.Read(path, selection) })
}

func resolveAngles(path, unit string, read func() (angles.List, error)) (radians []float64, note string, err error) {
	want := angles.Auto
	if unit != "" {
		if want, err = angles.ParseUnit(unit); err != nil {
			return nil, "", err
		}
	}
	list, err := read()
	if err != nil {
		return nil, "", err
	}
	resolved, err := list.Resolve(want)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	if want == angles.Auto {
		note = fmt.Sprintf("Angles are taken as %v because %s.", resolved.Unit, resolved.Reason)
	}
	return resolved.Radians, note, nil
}

// Close releases the scan's files. It does nothing to a nil or closed scan.
func (s *Scan) Close() {
	if s != nil && s.file != nil {
		s.file.Close()
	}
}

func (s *Scan) isSinogram() bool { return s.file != nil && s.file.Format == scanfile.Sinogram }
