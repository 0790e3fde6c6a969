package tests

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/apirecord"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

const modulePath = "github.com/scoria/scoria"

func TestAPIOfGo(t *testing.T) {
	listing, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", modulePath+"/...").Output()
	gputest.Check(t, err)
	var facts []string
	for line := range strings.Lines(string(listing)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		path, name, export := fields[0], fields[1], fields[2]
		if name == "main" || regexp.MustCompile(`/(internal|tests)\b`).MatchString(path) {
			continue
		}
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(export) }).Import(path)
		gputest.Check(t, err)
		for _, name := range pkg.Scope().Names() {
			for _, fact := range factsOf(pkg.Scope().Lookup(name)) {
				facts = append(facts, strings.TrimPrefix(path, modulePath+"/")+": "+fact)
			}
		}
	}
	apirecord.Check(t, "../api/go.txt", facts)
}

func factsOf(object types.Object) (facts []string) {
	if !object.Exported() {
		return nil
	}
	name := object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, typeText(object.Type()), object.Val().ExactString())}
	case *types.Var, *types.Func:
		return []string{name + " " + typeText(object.Type())}
	}
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		facts = append(facts, fmt.Sprintf("type %s struct", typeText(object.Type())))
		for field := range underlying.Fields() {
			if field.Exported() {
				facts = append(facts, fmt.Sprintf("%s.%s %s", name, field.Name(), typeText(field.Type())))
			}
		}
	case *types.Interface:
		if underlying.IsMethodSet() {
			facts = append(facts, fmt.Sprintf("type %s interface", name))
		} else {
			facts = append(facts, fmt.Sprintf("type %s %s", name, typeText(underlying)))
		}
	default:
		facts = append(facts, fmt.Sprintf("type %s %s", name, typeText(underlying)))
	}
	receiver := object.Type()
	if !types.IsInterface(receiver) {
		receiver = types.NewPointer(receiver)
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			facts = append(facts, fmt.Sprintf("%s.%s method %s", name, method.Obj().Name(), typeText(method.Type())))
		}
	}
	return facts
}

// typeText leaves out the names of a function's parameters, which no caller depends on.
func typeText(of types.Type) string {
	signature, ok := of.(*types.Signature)
	if !ok {
		return types.TypeString(of, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) string {
		var texts []string
		for v := range tuple.Variables() {
			texts = append(texts, typeText(v.Type()))
		}
		return strings.Join(texts, ", ")
	}
	text := "func"
	for parameter := range signature.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", parameter, typeText(parameter.Constraint()))
	}
	if signature.Variadic() {
		text += " variadic"
	}
	return fmt.Sprintf("%s(%s) (%s)", text, list(signature.Params()), list(signature.Results()))
}

func TestAPIOfC(t *testing.T) {
	header, err := os.ReadFile("../cmd/libscoria/scoria.h")
	gputest.Check(t, err)
	text := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(header), "")
	text = strings.Join(strings.Fields(text), " ")
	facts := regexp.MustCompile(`scoria_status scoria_\w+\(.*?\)|SCORIA_API [^;#]*\(void\)|typedef [\w ,]+;|SCORIA_\w+ = \d+`).FindAllString(text, -1)
	for _, match := range regexp.MustCompile(`typedef struct (\w+) \{ (.*?); \}`).FindAllStringSubmatch(text, -1) {
		for i, field := range strings.Split(match[2], "; ") {
			facts = append(facts, fmt.Sprintf("struct %s, declaration %02d: %s", match[1], i, field))
		}
	}
	apirecord.Check(t, "../api/c.txt", facts)
}
