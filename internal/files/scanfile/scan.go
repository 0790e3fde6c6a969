// Package scanfile finds the parts of a raw tomography scan in its files:
// projections, flat fields, dark fields and angles.
package scanfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/arrayfile"
)

// A Format is the convention by which a scan's parts were found.
type Format string

// The formats.
const (
	NXtomo       Format = "NXtomo"
	DataExchange Format = "Data Exchange"
	// NXdata is the signal of a NeXus data group, all of it projections.
	NXdata Format = "NXdata"
	// Stack is a plain array of (angles, rows, columns).
	Stack Format = "stack"
	// Sinogram is a plain array of (angles, columns): a detector of one row.
	Sinogram Format = "sinogram"
)

// ErrNoAngles is what Scan.Angles returns for a scan that records none.
var ErrNoAngles = errors.New("the scan records no angles")

// Options name arrays, as for arrayfile.Open, that replace the scan's own flats
// and darks. Each is one frame or a stack of them. FlatsAfter were taken after
// the last projection.
type Options struct{ Flats, FlatsAfter, Darks string }

// A Scan is an open raw scan. It is safe for concurrent reads.
type Scan struct {
	Format Format
	// Height and Width are the detector's rows and columns.
	Height, Width int
	Projections   *Frames
	// Flats has a group for each place in the scan where flats were taken, in order.
	Flats []Flats
	// Darks is nil if there are none.
	Darks *Frames
	// Flips are what the file says of its frames, which are read as they are stored.
	Flips Flips
	// Warnings tell of frames left out and of signs of missing data.
	Warnings []string

	arrays []*arrayfile.Array
	where  parts
	// Where the angles and the beam monitor are, if anywhere. They may list every
	// frame in the projections' array.
	anglePath, monitorPath string
}

// Flats are flat fields taken together.
type Flats struct {
	*Frames
	// Position is the number of projections taken before them: 0 before the
	// scan, Projections.Len() after it. It is 0 where the file does not tell.
	Position int
}

// Open finds the scan at path, which is anything that arrayfile.Open takes. In
// an HDF5 file, or in the group after "::", it looks for NXtomo, then for Data
// Exchange, then for an NXdata signal. A dataset after "::" is taken as a plain array.
func Open(path string, opts Options) (*Scan, error) { return OpenArrays(path, opts, Arrays{}) }

// Arrays are parts of a scan that are open already, in place of their paths. Any may be nil.
type Arrays struct{ Projections, Flats, FlatsAfter, Darks *arrayfile.Array }

// OpenArrays is Open for a scan of which some parts are given.
func OpenArrays(path string, opts Options, given Arrays) (*Scan, error) {
	s := new(Scan)
	if err := s.open(path, opts, given); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Scan) open(path string, opts Options, given Arrays) (err error) {
	where := parts{format: Stack}
	if given.Projections == nil {
		if where, err = locate(path); err != nil {
			return err
		}
	}
	s.Format, s.anglePath, s.monitorPath = where.format, where.angles, where.monitor
	s.where = where
	if err := s.openProjections(where, given.Projections); err != nil {
		return err
	}
	if where.format == NXtomo {
		if err := s.sortFrames(where); err != nil {
			return err
		}
	}
	if s.Flips, err = where.readFlips(); err != nil {
		return err
	}
	if opts.Flats != "" {
		where.flats = opts.Flats
	}
	if opts.Darks != "" {
		where.darks = opts.Darks
	}
	if where.flats != "" || given.Flats != nil {
		flats, err := s.openFields(where.flats, given.Flats)
		if err != nil {
			return err
		}
		s.Flats = []Flats{{Frames: flats}}
	}
	if opts.FlatsAfter != "" || given.FlatsAfter != nil {
		flats, err := s.openFields(opts.FlatsAfter, given.FlatsAfter)
		if err != nil {
			return err
		}
		end := s.Projections.Len()
		s.Flats = append(slices.DeleteFunc(s.Flats, func(f Flats) bool { return f.Position == end }), Flats{flats, end})
	}
	if where.darks != "" || given.Darks != nil {
		s.Darks, err = s.openFields(where.darks, given.Darks)
	}
	return err
}

// openArray opens a path, unless its array is given.
func (s *Scan) openArray(path string, given *arrayfile.Array, open func(string) (*arrayfile.Array, error),
) (a *arrayfile.Array, err error) {
	if a = given; a == nil {
		if a, err = open(path); err != nil {
			return nil, err
		}
	}
	s.arrays, s.Warnings = append(s.arrays, a), append(s.Warnings, a.Warnings()...)
	switch {
	case a.Type().IsComplex():
		return nil, fmt.Errorf("%s: it holds %s values, but detector frames are real", a.Name(), a.Type())
	case a.Len() == 0:
		return nil, fmt.Errorf("%s: it has no values: its shape is %s", a.Name(), arrayfile.FormatShape(a.Shape()))
	}
	return a, nil
}

func (s *Scan) openProjections(where parts, given *arrayfile.Array) error {
	a, err := s.openArray(where.data, given, arrayfile.Open)
	if err != nil {
		return err
	}
	switch len(a.Shape()) {
	case 3:
		order := stackAxes(a)
		if where.sinogramOrder {
			order = axes{frame: 1, row: 0}
		}
		s.Projections, err = allFrames(a, order)
	case 2:
		if s.Projections, err = allFrames(a, axes{frame: 0, row: absent}); s.Format == Stack || s.Format == NXdata {
			s.Format = Sinogram
		}
	default:
		err = fmt.Errorf("%s: shape %s is not a scan, which is (angles, rows, columns), or (angles, columns) for one sinogram",
			a.Name(), arrayfile.FormatShape(a.Shape()))
	}
	if err == nil {
		s.Height, s.Width = s.Projections.height, s.Projections.width
	}
	return err
}

// openFields opens flats or darks, whose frames must be the detector's size.
func (s *Scan) openFields(path string, given *arrayfile.Array) (*Frames, error) {
	a, err := s.openArray(path, given, arrayfile.OpenUnordered)
	if err != nil {
		return nil, err
	}
	rank, order := len(a.Shape()), axes{absent, absent}
	switch {
	case rank == 3:
		order = stackAxes(a)
	case rank == 2 && s.Height == 1:
		order.frame = 0
	case rank == 2:
		order.row = 0
	}
	if rank >= 1 && rank <= 3 {
		if f, err := allFrames(a, order); err != nil || f.height == s.Height && f.width == s.Width {
			return f, err
		}
	}
	return nil, fmt.Errorf("%s: shape %s does not match the projections, which have %d rows of %d columns",
		a.Name(), arrayfile.FormatShape(a.Shape()), s.Height, s.Width)
}

// Angles reads the angle of each projection, or returns ErrNoAngles. A scan
// whose angles are faulty still opens, so that others can be given instead.
func (s *Scan) Angles() (angles.List, error) {
	if s.anglePath == "" {
		return angles.List{}, ErrNoAngles
	}
	list, err := angles.Read(s.anglePath, s.Selection())
	if err != nil {
		return angles.List{}, err
	}
	if values := list.Values; len(values) > 1 && slices.Min(values) == slices.Max(values) {
		return angles.List{}, fmt.Errorf("%s: all %d angles are %v, so the rotation was not recorded",
			s.anglePath, len(values), values[0])
	}
	return list, nil
}

// Selection places the projections among the frames that are stored with them.
func (s *Scan) Selection() angles.Selection {
	p := s.Projections
	return angles.Selection{Projections: p.Len(), Frames: p.size(p.axes.frame), Indices: p.indices}
}

// Close releases the scan's files.
func (s *Scan) Close() error {
	var err error
	for _, a := range s.arrays {
		err = errors.Join(err, a.Close())
	}
	s.arrays = nil
	return err
}
