package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

var flagPattern = regexp.MustCompile(`--[a-z][a-z-]*`)

// ownFlags returns the flags of every command.
func ownFlags() map[string]bool {
	flags, model := map[string]bool{}, kong.Must(new(commandLine)).Model
	for _, command := range append(model.Children, model.Node) {
		for _, flag := range command.Flags {
			flags["--"+flag.Name], flags["--no-"+flag.Name] = true, flag.Tag.Negatable != ""
		}
	}
	return flags
}

func TestMendsNameFlagsThatExist(t *testing.T) {
	flags := ownFlags()
	for _, mend := range reconjob.Mends {
		for _, flag := range flagPattern.FindAllString(mend.Advice, -1) {
			if !flags[flag] {
				t.Errorf("%q names %s", mend.Advice, flag)
			}
		}
	}
}

func TestNoLibraryNamesAFlag(t *testing.T) {
	flags := ownFlags()
	inspect := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testkit") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.BasicLit)
			if !ok {
				continue
			}
			for _, flag := range flagPattern.FindAllString(literal.Value, -1) {
				if flags[flag] {
					t.Errorf("%s names %s: give it a typed error or event, and a line in mends.go", path, flag)
				}
			}
		}
		return nil
	}
	for _, library := range []string{"engine", "internal", "ops", "pipeline", "recon"} {
		gputest.Check(t, filepath.WalkDir(filepath.Join("../..", library), inspect))
	}
}

func TestErrorsAndWarningsGetTheirFlags(t *testing.T) {
	inNewFolder(t)
	saveArray(t, "zeros.npy", make([]float32, 30*32), 30, 32)
	wantRefusal(t, 1, strings.Fields("recon zeros.npy -o v.npy"), "no open beam", "use --no-log")
	saveArray(t, "integrals.npy", phantom.Disc(0.5).Sinogram(tomo.HalfTurn(30), 64, 31.5), 30, 64)
	_, notes := scoria(t, 0, "recon", "integrals.npy", "-o", "v.npy")
	want := "Warning: the scan is darker at both ends than inside. If it holds line integrals and not counts, use --no-log."
	if !strings.Contains(notes, want) {
		t.Errorf("the messages %q lack %q", notes, want)
	}
}
