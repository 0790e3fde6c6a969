package apirecord

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
)

// CheckGo is Check for the Go API of the module in a folder. apidiff judges whether every program that compiles
// against the record still does.
func CheckGo(t testing.TB, path, folder string) {
	t.Helper()
	module, err := load(folder)
	if err != nil {
		t.Fatal(err)
	}
	current, err := flatten(module.path, module.public)
	if err != nil {
		t.Fatal(err)
	}
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	broken, added, err := module.compare(recorded, current)
	if err != nil {
		t.Fatal(err)
	}
	settle(t, path, current, broken, added)
}

// module is a compiled Go module.
type module struct {
	path     string
	public   []*types.Package
	importer types.Importer // of its packages and all that they import
}

var isPrivate = regexp.MustCompile(`(^|/)(internal|tests)(/|$)`).MatchString

func load(folder string) (m module, err error) {
	goList := func(args ...string) []string {
		command := exec.Command("go", append([]string{"list"}, args...)...)
		command.Dir, command.Stderr = folder, os.Stderr
		listing, failure := command.Output()
		if failure != nil {
			err = fmt.Errorf("go list %q: %w", args, failure)
		}
		return strings.Split(strings.TrimSpace(string(listing)), "\n")
	}
	m.path = goList("-m")[0]
	var paths []string
	for _, path := range goList("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...") {
		if path != "" && !isPrivate(strings.TrimPrefix(path, m.path)) {
			paths = append(paths, path)
		}
	}
	exportData := map[string]string{}
	for _, line := range goList(append([]string{"-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		exportData[path] = file
	}
	if err != nil {
		return m, err
	}
	m.importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportData[path])
	})
	for _, path := range paths {
		pkg, err := m.importer.Import(path)
		if err != nil {
			return m, err
		}
		m.public = append(m.public, pkg)
	}
	return m, nil
}

func (m module) typeCheck(name string, source []byte) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: m.importer, IgnoreFuncBodies: true}
	return config.Check("api", files, []*ast.File{file}, nil)
}

func (m module) compare(recorded, current []byte) (broken, added []string, err error) {
	before, err := m.typeCheck("the record", recorded)
	if err != nil {
		return nil, nil, err
	}
	after, err := m.typeCheck("the current API", current)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range apidiff.Changes(before, after).Changes {
		if change.Compatible {
			added = append(added, change.Message)
		} else {
			broken = append(broken, change.Message)
		}
	}
	return append(broken, typeArgumentsLost(before, after)...), append(added, typeArgumentsLost(after, before)...), nil
}

// typeArgumentsLost lists the type arguments that a generic function or type takes in one package and not in
// another. apidiff does not look at the types that a constraint lists.
func typeArgumentsLost(from, to *types.Package) (lost []string) {
	for _, name := range from.Scope().Names() {
		had, has := typeParametersOf(from.Scope().Lookup(name)), typeParametersOf(to.Scope().Lookup(name))
		for i := range min(had.Len(), has.Len()) {
			for _, term := range termsOf(had.At(i).Constraint()) {
				if !satisfiesIn(to, term, has.At(i)) {
					lost = append(lost, fmt.Sprintf("%s: the type argument %v", name, term))
				}
			}
		}
	}
	return lost
}

func typeParametersOf(object types.Object) *types.TypeParamList {
	if object == nil || !object.Exported() {
		return nil
	}
	if generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		return generic.TypeParams()
	}
	return nil
}

// termsOf lists the types that a constraint names. A slice stands for the many that "any" allows.
func termsOf(constraint types.Type) (terms []*types.Term) {
	switch constraint := constraint.Underlying().(type) {
	case *types.Interface:
		if constraint.Empty() {
			return []*types.Term{types.NewTerm(false, types.NewSlice(types.Typ[types.Int]))}
		}
		for embedded := range constraint.EmbeddedTypes() {
			terms = append(terms, termsOf(embedded)...)
		}
	case *types.Union:
		for term := range constraint.Terms() {
			if types.IsInterface(term.Type()) {
				terms = append(terms, termsOf(term.Type())...)
			} else {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// satisfiesIn reports whether a term of another package's constraint, read in pkg, suits a type parameter.
func satisfiesIn(pkg *types.Package, term *types.Term, parameter *types.TypeParam) bool {
	unqualified := types.TypeString(term.Type(), func(*types.Package) string { return "" })
	found, err := types.Eval(token.NewFileSet(), pkg, token.NoPos, unqualified)
	if err != nil {
		return false
	}
	argument := found.Type
	if term.Tilde() {
		argument = types.NewNamed(types.NewTypeName(token.NoPos, nil, "own", nil), argument, nil)
	}
	return types.Satisfies(argument, parameter.Constraint().Underlying().(*types.Interface))
}
