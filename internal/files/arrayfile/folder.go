package arrayfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// A folder is image files stacked along a new first axis. A file is open only
// while it is read, since a scan has more frames than a process has descriptors.
type folder struct {
	dir     string
	members []member
	layout  storage.Layout
}

type member struct {
	name  string
	shape []int
	end   int // one past its last frame in the stack
}

// imageFormats maps the extensions that count as frames to their format.
var imageFormats = map[string]string{".tif": "tif", ".tiff": "tif", ".edf": "edf"}

// openFolder stacks the files in dir that match pattern or, if it is empty, all
// the images, which must then be one numbered series.
func openFolder(dir, pattern string, ordered bool) (storage.Source, error) {
	names, err := listImages(dir, pattern)
	if err != nil {
		return nil, err
	}
	var warnings []string
	if ordered {
		if warnings, err = orderFrames(dir, names); err != nil {
			return nil, err
		}
	}
	f := &folder{dir: dir}
	frames := 0
	for _, name := range names {
		source, err := openFile(filepath.Join(dir, name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		layout := source.Layout()
		source.Close()
		if err := f.admit(name, layout); err != nil {
			return nil, err
		}
		frames += storage.Len(layout.Shape[:len(layout.Shape)-2])
		f.members = append(f.members, member{name, layout.Shape, frames})
	}
	f.layout.Shape[0], f.layout.Warnings = frames, warnings
	_, err = storage.ByteSize(f.layout.Shape, f.layout.Type.Size())
	return f, err
}

func listImages(dir, pattern string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names, folders []string
	for _, entry := range entries {
		name := entry.Name()
		wanted := imageFormats[strings.ToLower(filepath.Ext(name))] != ""
		if pattern != "" {
			if wanted, err = filepath.Match(pattern, name); err != nil {
				return nil, err
			}
		}
		switch {
		case name[0] == '.': // macOS leaves a hidden "._" twin of each file
		case entry.IsDir():
			folders = append(folders, name)
		case wanted:
			names = append(names, name)
		}
	}
	var hint string
	if len(folders) > 0 {
		hint = "; its subfolders are " + abridge(folders)
	}
	switch {
	case len(names) == 0 && pattern != "":
		return nil, errors.New("no file matches the pattern")
	case len(names) == 0:
		return nil, errors.New("the folder has no .tif, .tiff or .edf files" + hint)
	}
	if pattern == "" {
		if err := checkOneSeries(dir, names); err != nil {
			return nil, fmt.Errorf("%w%s", err, hint)
		}
	}
	return names, nil
}

func (f *folder) admit(name string, l storage.Layout) error {
	rank := len(l.Shape)
	if rank != 2 && rank != 3 || l.Transposed {
		return fmt.Errorf("%s: it is not an image or a stack of images in C order: its shape is %s", name, FormatShape(l.Shape))
	}
	image := l.Shape[rank-2:]
	if len(f.members) == 0 {
		f.layout = storage.Layout{Shape: []int{0, image[0], image[1]}, Type: l.Type}
	}
	if l.Type != f.layout.Type || !slices.Equal(image, f.layout.Shape[1:]) {
		return fmt.Errorf("%s is %s %s, but %s is %s %s",
			name, l.Type, FormatShape(image), f.members[0].name, f.layout.Type, FormatShape(f.layout.Shape[1:]))
	}
	if f.layout.Remarks == nil && l.Remarks != nil { // files tend to share them
		f.layout.Remarks = []string{name + ": " + l.Remarks[0]}
	}
	if f.layout.Chunk == nil && l.Chunk != nil {
		f.layout.Chunk = []int{1, l.Chunk[rank-2], l.Chunk[rank-1]}
	}
	return nil
}

func (f *folder) Layout() storage.Layout { return f.layout }

func (f *folder) Close() error { return nil }

func (f *folder) ReadBox(dst []byte, box storage.Box) error {
	frameBytes := len(dst) / box.Count[0]
	for frame, end := box.Start[0], box.Start[0]+box.Count[0]; frame < end; {
		m := f.members[sort.Search(len(f.members), func(i int) bool { return f.members[i].end > frame })]
		n := min(m.end, end) - frame
		part := storage.Box{Start: box.Start[1:], Count: box.Count[1:]}
		if len(m.shape) == 3 {
			part.Start = slices.Concat([]int{frame - m.end + m.shape[0]}, part.Start)
			part.Count = slices.Concat([]int{n}, part.Count)
		}
		if err := f.readMember(dst[:n*frameBytes], m, part); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		frame, dst = frame+n, dst[n*frameBytes:]
	}
	return nil
}

func (f *folder) readMember(dst []byte, m member, box storage.Box) error {
	source, err := openFile(filepath.Join(f.dir, m.name))
	if err != nil {
		return err
	}
	defer source.Close()
	if l := source.Layout(); l.Type != f.layout.Type || !slices.Equal(l.Shape, m.shape) {
		return errors.New("the file changed while it was being read")
	}
	return source.ReadBox(dst, box)
}

// abridge lists the first few items.
func abridge(items []string) string {
	const shown = 8
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
