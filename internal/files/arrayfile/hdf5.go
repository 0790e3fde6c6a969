package arrayfile

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/hdf5"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// SplitHDF5 reports whether name is an HDF5 file or "file::/inner", without
// loading libhdf5. inner is absolute and clean, and "/" if name gives none.
func SplitHDF5(name string) (file, inner string, ok bool) {
	file = name
	if _, err := os.Stat(name); err != nil {
		file, inner, _ = strings.Cut(name, "::")
	}
	f, size, err := openRegular(file)
	if err != nil {
		return "", "", false
	}
	defer f.Close()
	return file, path.Clean("/" + inner), hdf5.HasMagic(f, size)
}

// An Entry is a dataset in an HDF5 file, or a link that leads nowhere.
type Entry = hdf5.Entry

// ListHDF5 returns the entries at or below inner, following links, by name.
func ListHDF5(file, inner string) ([]Entry, error) {
	entries, err := hdf5.List(file, inner)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return entries, nil
}

// An Attribute is the text or numbers of an HDF5 attribute, or zero if there is none.
type Attribute = hdf5.Attribute

// AttributesHDF5 reads the named attributes of the group or dataset at inner.
func AttributesHDF5(file, inner string, names ...string) (map[string]Attribute, error) {
	attributes, err := hdf5.Attributes(file, inner, names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return attributes, nil
}

// TextHDF5 returns the text of the dataset at inner, or "" if it holds none.
func TextHDF5(file, inner string) (string, error) {
	text, err := hdf5.Text(file, inner)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return text, nil
}

func openHDF5(file, inner string) (storage.Source, error) {
	entries, err := hdf5.List(file, inner)
	if errors.Is(err, hdf5.ErrNoObject) {
		if all, listErr := hdf5.List(file, "/"); listErr == nil && len(distinctArrays(all)) > 0 {
			err = fmt.Errorf("%w; its arrays are %s", err, describe(distinctArrays(all)))
		}
	}
	if err != nil {
		return nil, err
	}
	if len(entries) == 1 && entries[0].Path == inner {
		return hdf5.Open(file, inner)
	}
	arrays := withoutAxes(file, distinctArrays(entries))
	sound := slices.IndexFunc(arrays, func(e Entry) bool { return !e.Broken })
	switch {
	case len(arrays) == 0:
		return nil, errors.New("it holds no array of numbers")
	case len(arrays) == 1 || sound < 0: // opening a broken link tells what is wrong with it
		return hdf5.Open(file, arrays[0].Path)
	}
	return nil, fmt.Errorf("it holds %d arrays; name one, as in %s::%s. They are %s",
		len(arrays), file, arrays[sound].Path, describe(arrays))
}

// withoutAxes returns the signal alone if the arrays are one NXdata group's signal and its axes, as a volume with a
// voxel size is written.
func withoutAxes(file string, arrays []Entry) []Entry {
	if len(arrays) < 2 {
		return arrays
	}
	group := path.Dir(arrays[0].Path)
	attributes, _ := hdf5.Attributes(file, group, []string{"signal", "axes"}) // without them, none is an axis
	axes := strings.Split(attributes["axes"].Text, ":")
	others := slices.DeleteFunc(slices.Clone(arrays), func(e Entry) bool {
		return path.Dir(e.Path) == group && slices.Contains(axes, path.Base(e.Path))
	})
	if len(others) == 1 && len(others[0].Shape) > 1 && others[0].Path == path.Join(group, attributes["signal"].Text) {
		return others
	}
	return arrays
}

// distinctArrays leaves out text, single numbers and second names. A broken
// link stays, since it may be the array that is meant.
func distinctArrays(entries []Entry) []Entry {
	var arrays []Entry
	seen := map[string]bool{}
	for _, e := range entries {
		if (e.Broken || e.Type.Valid() && len(e.Shape) > 0) && !seen[e.ID] {
			arrays, seen[e.ID] = append(arrays, e), true
		}
	}
	return arrays
}

func describe(entries []Entry) string {
	items := make([]string, len(entries))
	for i, e := range entries {
		if items[i] = e.Path + " " + FormatShape(e.Shape); e.Broken {
			items[i] = e.Path + " (a broken link)"
		}
	}
	return abridge(items)
}
