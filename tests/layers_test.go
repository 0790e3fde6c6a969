package tests

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

// layer is a folder with all that is in it. Its packages may import each other, and those of the layers that it uses.
type layer struct {
	folder string
	uses   []string
}

var (
	// leaves import nothing of the module.
	leaves    = []string{"internal/units", "internal/version"}
	libraries = slices.Concat(leaves, []string{"pipeline", "recon", "ops", "engine", "internal/files", "internal/reference"})
)

// layers run from the top down. internal/testkit is for _test.go files.
var layers = []layer{
	{"tools/pictures", libraries},
	{"internal/testkit", []string{"internal/headless", "engine", "internal/files", "internal/reference"}},
	{"tests", []string{"engine"}},
	{"tools", nil},
	{"examples", append([]string{"internal/headless"}, libraries...)},
	{"internal/headless", []string{"engine"}},
	{"cmd", append([]string{"internal/report", "internal/tune", "internal/catalog"}, libraries...)},
	{"internal/report", append([]string{"internal/catalog", "shaders"}, libraries...)},
	{"internal/tune", append([]string{"internal/catalog"}, libraries...)},
	{"internal/catalog", append([]string{"shaders"}, libraries...)},
	{"pipeline", []string{"recon", "internal/slab", "ops", "engine"}},
	{"recon", append([]string{"internal/slab", "ops", "engine", "internal/files"}, leaves...)},
	{"internal/slab", []string{"engine"}},
	{"ops", []string{"engine", "shaders"}},
	{"engine", []string{"vk"}},
	{"shaders", nil},
	{"vk", nil},
	{"internal/files", leaves},
	{"internal/reference", nil},
	{"internal/units", nil},
	{"internal/version", nil},
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(l layer) bool { return strings.HasPrefix(pkg+"/", l.folder+"/") })
}

// layerFaults lists what is wrong with a file's place and its imports, which are relative to the module.
func layerFaults(file string, imports ...string) (faults []string) {
	own := layerOf(path.Dir(file))
	if own < 0 {
		return []string{file + " is in no layer"}
	}
	if strings.HasSuffix(file, "_test.go") {
		return nil
	}
	for _, imported := range imports {
		other := layerOf(imported)
		if other != own && (other < own || !slices.Contains(layers[own].uses, layers[other].folder)) {
			faults = append(faults, fmt.Sprintf("%s imports %s, but its layer uses only %v", file, imported, layers[own].uses))
		}
	}
	return faults
}

// The files are read directly, since go list leaves out those for other systems and modules.
func TestImportsRunDownTheLayers(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || file != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(file) != ".go":
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		var imports []string
		for _, spec := range parsed.Imports {
			if own, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/scoria/scoria/"); ok {
				imports = append(imports, own)
			}
		}
		for _, fault := range layerFaults(file, imports...) {
			t.Error(fault)
		}
		files += min(len(imports), 1)
		return nil
	})
	gputest.Check(t, err)
	if files == 0 {
		t.Error("no file imports another package of the module")
	}
}

func TestLayersRefuseWhatTheyShould(t *testing.T) {
	for file, imported := range map[string]string{
		"recon/a.go":                 "pipeline",
		"internal/slab/a.go":         "recon",
		"internal/files/angles/a.go": "engine",
		"ops/fft/a.go":               "vk",
		"ops/tomo/a.go":              "internal/reference",
		"cmd/scoria/a.go":            "internal/testkit/gputest",
		"engine/a.go":                "internal/stray",
		"internal/stray/a_test.go":   "engine",
	} {
		if layerFaults(file, imported) == nil {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
