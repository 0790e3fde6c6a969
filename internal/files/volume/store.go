package volume

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// A store's levels, chunks and marks are a stored format, as a folder's record is.
const (
	zarrContainer = "ome-zarr-0.4"
	chunkSide     = 1024
	// topSide is the longest edge that the pyramid's last level can have.
	topSide = 32

	groupName, attributesName, arrayName = ".zgroup", ".zattrs", ".zarray"
)

// store is a folder in the OME-Zarr format: a pyramid of arrays, each half as long as the last in every direction.
// A chunk lies in one plane, so shards share none at full size. It appears whole and carries a digest of the record.
type store struct {
	folder
	levels [][3]int // their shapes
	job    string   // what decides the values
}

func newStore(f folder) store {
	s := store{folder: f, job: decisive(f.record.Flat())}
	shape := [3]int{f.count(), f.SliceShape[0], f.SliceShape[1]}
	for s.levels = [][3]int{shape}; slices.Max(shape[:]) > topSide; s.levels = append(s.levels, shape) {
		shape = [3]int{(shape[0] + 1) / 2, (shape[1] + 1) / 2, (shape[2] + 1) / 2}
	}
	return s
}

// isStore goes by a folder's record if it has one, and otherwise by its name.
func isStore(dir string) bool {
	if f, err := readFolder(dir); err == nil && dir != "" {
		return f.kind() == storeJob
	}
	return strings.EqualFold(filepath.Ext(filepath.Clean(dir)), ".zarr")
}

func (s store) file(name string) string { return inside(s.dir, filepath.FromSlash(name)) }

// chunks lists those of one plane.
func (s store) chunks(level, z int) (chunks []chunk) {
	shape := s.levels[level]
	height, width := s.chunkShape(level)
	for top := 0; top < shape[1]; top += height {
		for left := 0; left < shape[2]; left += width {
			chunks = append(chunks, chunk{level, z, top / height, left / width})
		}
	}
	return chunks
}

func (s store) chunkShape(level int) (height, width int) {
	return min(s.levels[level][1], chunkSide), min(s.levels[level][2], chunkSide)
}

func (s store) hasPlane(level, z int) bool {
	return !slices.ContainsFunc(s.chunks(level, z), func(c chunk) bool { return !s.hasChunk(c) })
}

func (s store) missingPlanes(level, first, end int) []int {
	return slices.DeleteFunc(indexRange(first, end), func(z int) bool { return s.hasPlane(level, z) })
}

// missingPlaneNames names the missing planes of the first level that lacks any.
func (s store) missingPlaneNames() (names []string) {
	for level := 0; level < len(s.levels) && len(names) == 0; level++ {
		for _, z := range s.missingPlanes(level, 0, s.levels[level][0]) {
			names = append(names, fmt.Sprintf("%d/%d", level, z))
		}
	}
	return names
}

// missingNames names the missing planes or, if there are none, the missing metadata.
func (s store) missingNames() (names []string) {
	if names = s.missingPlaneNames(); len(names) > 0 {
		return names
	}
	for _, d := range s.documents() {
		if !s.hasDocument(d) {
			names = append(names, d.name)
		}
	}
	return names
}

// A document is one of a store's metadata files.
type document struct {
	name  string
	value any
}

func (s store) hasDocument(d document) bool {
	info, err := os.Stat(s.file(d.name))
	return err == nil && info.Size() > 0
}

// documents lists the files by which readers know a store. The group's comes last.
func (s store) documents() (documents []document) {
	type object = map[string]any
	voxel, calibrated := s.record.Parameters[arrayfile.VoxelSizeKey].(float64)
	if !calibrated {
		voxel = 1
	}
	var axes, datasets []object
	for _, name := range []string{"z", "y", "x"} {
		axis := object{"name": name, "type": "space"}
		if calibrated {
			axis["unit"] = "micrometer"
		}
		axes = append(axes, axis)
	}
	scale := []float64{voxel, voxel, voxel}
	for level, shape := range s.levels {
		// Positions are those of voxels' centres, and count from the detector's first row.
		translation := []float64{voxel * float64(s.Rows[0]/s.Bin), 0, 0}
		for i := range scale {
			if level > 0 && s.levels[level-1][i] > 1 {
				scale[i] *= 2
			}
			translation[i] += (scale[i] - voxel) / 2
		}
		datasets = append(datasets, object{"path": strconv.Itoa(level), "coordinateTransformations": []object{
			{"type": "scale", "scale": slices.Clone(scale)}, {"type": "translation", "translation": translation},
		}})
		height, width := s.chunkShape(level)
		documents = append(documents, document{fmt.Sprintf("%d/%s", level, arrayName), object{
			"zarr_format": 2, "shape": shape, "chunks": []int{1, height, width}, "order": "C", "dimension_separator": "/",
			"dtype":      map[string]string{"float32": "<f4", "uint16": "<u2", "uint8": "|u1"}[cmp.Or(s.Type, "float32")],
			"compressor": object{"id": "gzip", "level": gzipLevel}, "filters": nil, "fill_value": 0,
		}})
	}
	pyramid := object{"version": "0.4", "name": "volume", "type": "mean", "axes": axes, "datasets": datasets}
	return append(documents,
		document{attributesName, object{"multiscales": []object{pyramid}, "scoria": s.record.Flat()}},
		document{groupName, object{"zarr_format": 2}})
}

var (
	// zarrEntries are the names that a Zarr store of any version has at its top.
	zarrEntries   = regexp.MustCompile(`^(\.zgroup|\.zattrs|\.zarray|zarr\.json|\d+)$`)
	documentNames = regexp.MustCompile(`^(\.zgroup|\.zattrs|\d+/\.zarray)$`)
	// chunkFolders are a level's, a plane's and a row of chunks'.
	chunkFolders = regexp.MustCompile(`^\d+(/\d+){0,2}$`)
)

// checkStoreIsFree refuses a folder with a record, or with another program's store.
func checkStoreIsFree(dir string) error {
	names, err := listFolder(dir)
	if slices.Contains(names, recordName) {
		return fmt.Errorf("%s %w: %s already exists", dir, ErrHasJob, recordName)
	}
	if at := slices.IndexFunc(names, zarrEntries.MatchString); at >= 0 {
		return fmt.Errorf("%s holds %s but no %s, so it is not a reconstruction's; use another name", dir, names[at], recordName)
	}
	return err
}

// replace takes the store from an earlier job, and removes that job's chunks and metadata and nothing else.
// It changes nothing if it would have to write over any other file.
func (s store) replace() error {
	if err := checkStoreIsFree(s.dir); err != nil && !errors.Is(err, ErrHasJob) {
		return err
	}
	if _, err := ReadRecord(s.dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errDamaged) {
		return err
	}
	files, folders, err := s.earlierFiles()
	if err != nil {
		return err
	}
	// The record goes first, which stops an earlier job that is still running.
	if err := s.writeRecord(true); err != nil {
		return err
	}
	for _, name := range files {
		if err := s.checkRecordStands(); err != nil {
			return err
		}
		if err := os.Remove(s.file(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range slices.Backward(folders) {
		os.Remove(s.file(name)) // which leaves one that is not empty
	}
	return nil
}

// earlierFiles lists what an earlier job wrote, with the metadata first. It refuses another's file that has the name
// of a chunk.
func (s store) earlierFiles() (files, folders []string, err error) {
	err = fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		target, partial := atomicfile.PartialOf(path.Base(name))
		target = path.Join(path.Dir(name), target)
		switch {
		case err != nil || name == ".":
			return err
		case storeJob.names.MatchString(name) && chunkOrigin(s.file(name)) == foreign:
			return fmt.Errorf("%s is in the way, and no job recorded in that store wrote it; move it, or use another name",
				s.file(name))
		case entry.IsDir() && chunkFolders.MatchString(name):
			folders = append(folders, name)
		case entry.IsDir():
			return fs.SkipDir
		case documentNames.MatchString(name):
			files = slices.Insert(files, 0, name)
		case storeJob.names.MatchString(name), partial && storeJob.names.MatchString(target):
			files = append(files, name)
		}
		return nil
	})
	return files, folders, err
}
