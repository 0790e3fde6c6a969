package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// folder is an output with one file for each slice. A slice appears whole and carries a copy of the record,
// so the files themselves are the job's state, and shards need no lock.
type folder struct {
	dir    string
	record Record
	layout
}

func newFolder(dir string, record Record) (folder, error) {
	l, err := record.layout()
	return folder{dir, record, l}, err
}

func readFolder(dir string) (folder, error) {
	record, err := ReadRecord(dir)
	if err != nil {
		return folder{}, err
	}
	return newFolder(dir, record)
}

// Status returns a folder's record, how many slices its finished job has, and the names of those that are absent,
// cut short or another job's. It reads headers only.
func Status(dir string) (record Record, count int, missing []string, err error) {
	f, err := readFolder(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no reconstruction was started in %s: %w", dir, err)
	}
	if err != nil {
		return Record{}, 0, nil, err
	}
	if f.kind() == storeJob {
		return f.record, f.count(), newStore(f).missingNames(), nil
	}
	for _, index := range f.missing(0, f.count()) {
		missing = append(missing, f.name(index))
	}
	return f.record, f.count(), missing, nil
}

// A jobKind is what a folder holds, with the names that its slices or chunks can have.
type jobKind struct {
	noun  string
	names *regexp.Regexp
}

var (
	volumeJob = jobKind{"volume", regexp.MustCompile(`^slice_\d{5,}\.tif$`)}
	sweepJob  = jobKind{"sweep", regexp.MustCompile(`^centre_\d{5}\.\d\d\.tif$`)}
	storeJob  = jobKind{"Zarr store", regexp.MustCompile(`^\d+/\d+/\d+/\d+$`)}
)

func (l layout) kind() jobKind {
	if len(l.Sweep) > 0 {
		return sweepJob
	}
	if l.Container == zarrContainer {
		return storeJob
	}
	return volumeJob
}

func (l layout) count() int {
	if l.kind() == sweepJob {
		return len(l.Sweep)
	}
	return (l.Rows[1] - l.Rows[0] + l.Bin - 1) / l.Bin
}

// row returns the first detector row of a volume's slice.
func (l layout) row(index int) int { return l.Rows[0] + index*l.Bin }

// name gives names that sort as the slices do.
func (l layout) name(index int) string {
	if l.kind() == sweepJob {
		return fmt.Sprintf("centre_%08.2f.tif", l.Sweep[index])
	}
	digits := max(5, len(fmt.Sprint(l.Rows[1]-1)))
	return fmt.Sprintf("slice_%0*d.tif", digits, l.row(index))
}

func (l layout) names(first, end int) map[string]bool {
	names := map[string]bool{}
	for index := first; index < end; index++ {
		names[l.name(index)] = true
	}
	return names
}

func (f folder) path(index int) string { return inside(f.dir, f.name(index)) }

// mark returns the metadata that a slice carries.
func (f folder) mark(index int) arrayfile.Metadata {
	mark := f.record.Flat()
	if f.kind() == sweepJob {
		mark["row"], mark["axis"] = f.Rows[0], f.Sweep[index]
		delete(mark, "sweep")
	} else {
		mark["row"] = f.row(index)
	}
	return mark
}

// decisive spells out the part of a mark that decides a slice's values. Who made the slice is left out,
// so that shards which ran in folders of their own can be copied together.
func decisive(mark arrayfile.Metadata) string {
	mark = maps.Clone(mark)
	for _, name := range []string{"run_id", "version", "device", "input", "axis_found"} {
		delete(mark, name)
	}
	return spell(mark)
}

// has reports whether a slice is there, whole, and made as the record says.
func (f folder) has(index int) bool {
	array, err := arrayfile.Open(f.path(index))
	if err != nil {
		return false
	}
	defer array.Close()
	if !slices.Equal(array.Shape(), f.SliceShape) {
		return false
	}
	mark := array.Metadata()
	if mark == nil { // version 1 asks for none, so a slice that another program saved again still counts
		return f.record.FormatVersion == 1 && array.Type() == arrayfile.Float32
	}
	return decisive(mark) == decisive(f.mark(index))
}

func (f folder) missing(first, end int) []int {
	return slices.DeleteFunc(indexRange(first, end), f.has)
}

// An origin is what can be told of a file that has a slice's name.
type origin int

const (
	absent     origin = iota
	marked            // a reconstruction wrote it
	unreadable        // as a slice is that was cut short
	foreign           // an image with no mark or of another sort, a link or a folder
)

func originOf(path string) origin {
	info, err := os.Lstat(path)
	if err != nil {
		return absent
	}
	if !info.Mode().IsRegular() {
		return foreign
	}
	array, err := arrayfile.Open(path)
	if info.Size() == 0 || errors.Is(err, arrayfile.ErrTruncated) {
		return unreadable
	}
	if err != nil { // it may be sound, such as a slice that was annotated in colour
		return foreign
	}
	defer array.Close()
	if mark := array.Metadata(); mark["run_id"] == nil || mark["row"] == nil {
		return foreign
	}
	return marked
}
