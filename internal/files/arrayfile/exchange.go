package arrayfile

import (
	"fmt"
	"io"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/hdf5"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// Exchange is a raw scan, with at least one frame of each kind. A frame has Rows by Bins counts.
type Exchange struct {
	Rows, Bins                int
	Projections, Flats, Darks []uint16
	Degrees                   []float64
}

// Write saves the scan as HDF5 in the Data Exchange layout.
func (e Exchange) Write(path string, force bool) error {
	file, err := atomicfile.Create(path, force)
	if err != nil {
		return err
	}
	defer file.Abort()
	frames := func(name string, counts []uint16) hdf5.Member {
		return hdf5.Member{Name: name, Type: element.Uint16, Shape: []int{len(counts) / (e.Rows * e.Bins), e.Rows, e.Bins}}
	}
	offsets, err := hdf5.LayOutGroup(file.TempPath(), "exchange", []hdf5.Member{
		frames("data", e.Projections), frames("data_white", e.Flats), frames("data_dark", e.Darks),
		{Name: "theta", Type: element.Float64, Shape: []int{len(e.Degrees)}, Attributes: Metadata{"units": "degrees"}},
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	for i, values := range [][]byte{element.Bytes(e.Projections), element.Bytes(e.Flats), element.Bytes(e.Darks), element.Bytes(e.Degrees)} {
		if _, err := file.Seek(offsets[i], io.SeekStart); err != nil {
			return err
		}
		if _, err := file.Write(values); err != nil {
			return err
		}
	}
	return file.Commit()
}
