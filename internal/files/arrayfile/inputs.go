package arrayfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/hdf5"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// CheckInputs refuses an output that is, by any spelling or link, a file or folder that one of the inputs is read
// from. An input is anything that Open takes, or any other file. Empty paths are ignored.
func CheckInputs(inputs []string, outputs ...string) error {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if !slices.ContainsFunc(outputs, exists) { // which spares a new output the search through linked files
		return nil
	}
	var files []string
	for _, input := range inputs {
		files = append(files, filesOf(input)...)
	}
	return atomicfile.CheckInputs(files, outputs)
}

// filesOf may name more than is read, and what does not exist.
func filesOf(input string) []string {
	if file, inner, ok := SplitHDF5(input); ok {
		return hdf5.Files(file, inner)
	}
	switch info, err := os.Stat(input); {
	case err == nil && info.IsDir():
		return withMembers(input, func(name string) bool { return imageFormats[strings.ToLower(filepath.Ext(name))] != "" })
	case err != nil && strings.ContainsAny(filepath.Base(input), "*?["):
		return withMembers(filepath.Dir(input), func(name string) bool {
			matches, _ := filepath.Match(filepath.Base(input), name)
			return matches
		})
	}
	return []string{input}
}

func withMembers(dir string, isMember func(name string) bool) []string {
	files := []string{dir}
	entries, _ := os.ReadDir(dir) // opening the input reports this
	for _, entry := range entries {
		if isMember(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}
