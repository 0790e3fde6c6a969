package apirecord

import (
	"fmt"
	"go/constant"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// flattener writes what programs can use of a module as the declarations of one Go package, in which engine.Device
// is Engine_Device. Source text, unlike export data, can be reviewed and is read by every version of Go. It is one
// package because apidiff follows an alias only within a package.
type flattener struct {
	module       string
	packages     map[string]*types.Package // by path: those that a declaration has mentioned
	sealing      map[string]bool           // the unexported methods of exported interfaces
	declarations map[string]string         // by flat name
	imports      map[string]string         // the names of other modules' packages, by path
}

func flatten(module string, public []*types.Package) ([]byte, error) {
	f := flattener{module, map[string]*types.Package{}, map[string]bool{}, map[string]string{}, map[string]string{}}
	var exported []types.Object
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				exported = append(exported, object)
			}
		}
	}
	for _, object := range exported {
		if contract, ok := object.Type().Underlying().(*types.Interface); ok {
			for method := range contract.Methods() {
				f.sealing[method.Name()] = !method.Exported()
			}
		}
	}
	for _, object := range exported {
		f.declare(object)
	}

	var source strings.Builder
	source.WriteString("// The Go API as one package: Ops_fft_Plan is Plan in ops/fft. Written by make record-api.\npackage api\n\n")
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		fmt.Fprintf(&source, "import %s %q\n", f.imports[path], path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.declarations)) {
		source.WriteString(f.declarations[name])
	}
	return format.Source([]byte(source.String()))
}

var notInAName = regexp.MustCompile(`\W`)

// declare adds an object, and all that it mentions. It returns the flat name, which is exported only if programs
// can name the object.
func (f *flattener) declare(object types.Object) string {
	path := strings.TrimPrefix(object.Pkg().Path(), f.module+"/")
	name := notInAName.ReplaceAllString(path, "_") + "_" + object.Name()
	if object.Exported() && !isPrivate(path) {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	if _, begun := f.declarations[name]; !begun {
		f.declarations[name] = ""
		f.declarations[name] = f.declaration(name, object) + "\n"
	}
	return name
}

func (f *flattener) declaration(name string, object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		value := object.Val().ExactString()
		if object.Val().Kind() == constant.Float {
			value = "1.0 * " + value // the exact text is a ratio of integers
		}
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return fmt.Sprintf("const %s = %s", name, value)
		}
		return fmt.Sprintf("const %s %s = %s", name, f.text(object.Type()), value)
	case *types.Var:
		return fmt.Sprintf("var %s %s", name, f.text(object.Type()))
	case *types.Func:
		if object.Signature().TypeParams() != nil {
			return "func " + name + f.signature(object.Type()) + " {}" // only a generic one needs a body
		}
		return "func " + name + f.signature(object.Type())
	}
	if alias, ok := object.Type().(*types.Alias); ok {
		parameters, _ := f.typeParameters(alias.TypeParams())
		return fmt.Sprintf("type %s%s = %s", name, parameters, f.text(alias.Rhs()))
	}
	return f.definedType(name, object.Type().(*types.Named))
}

func (f *flattener) definedType(name string, named *types.Named) string {
	parameters, arguments := f.typeParameters(named.TypeParams())
	var text strings.Builder
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		// Promoted fields stay in a struct of their own, since a literal cannot set them.
		own, promoted := f.fields(named)
		if promoted != "" {
			fmt.Fprintf(&text, "type promoted%s%s struct {\n%s}\n", name, parameters, promoted)
			own += "promoted" + name + arguments + "\n"
		}
		if !types.Comparable(underlying) {
			own += "_ [0]func() // not comparable\n"
		}
		fmt.Fprintf(&text, "type %s%s struct {\n%s}\n", name, parameters, own)
	case *types.Interface:
		if !underlying.IsMethodSet() {
			return fmt.Sprintf("type %s%s %s", name, parameters, f.text(underlying))
		}
		for method := range underlying.Methods() {
			text.WriteString(f.method(method, method.Type()))
		}
		return fmt.Sprintf("type %s%s interface {\n%s}", name, parameters, &text)
	default:
		fmt.Fprintf(&text, "type %s%s %s\n", name, parameters, f.text(underlying))
	}

	ofValues := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		method := selection.Obj()
		if !method.Exported() && !f.sealing[method.Name()] {
			continue
		}
		receiver := name + arguments
		if ofValues.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		fmt.Fprintf(&text, "func (%s) %s", receiver, f.method(method, selection.Type()))
	}
	return text.String()
}

// fields lists the exported fields of a struct, and those that it gains by embedding.
func (f *flattener) fields(named *types.Named) (own, promoted string) {
	visited := map[*types.Struct]bool{}
	var visit func(types.Type)
	visit = func(holder types.Type) {
		if pointer, ok := holder.Underlying().(*types.Pointer); ok {
			holder = pointer.Elem()
		}
		fields, ok := holder.Underlying().(*types.Struct)
		if !ok || visited[fields] {
			return
		}
		visited[fields] = true
		for field := range fields.Fields() {
			selected, path, _ := types.LookupFieldOrMethod(named, true, nil, field.Name())
			switch {
			case selected != field: // unexported, or shadowed
			case len(path) == 1:
				own += field.Name() + " " + f.text(field.Type()) + "\n"
			default:
				promoted += field.Name() + " " + f.text(field.Type()) + "\n"
			}
			if field.Embedded() {
				visit(field.Type())
			}
		}
	}
	visit(named)
	return own, promoted
}

// method leaves out the signature of an unexported method, which only seals an interface.
func (f *flattener) method(method types.Object, signature types.Type) string {
	if !method.Exported() {
		return method.Name() + "()\n"
	}
	return method.Name() + f.signature(signature) + "\n"
}

func (f *flattener) signature(of types.Type) string { return strings.TrimPrefix(f.text(of), "func") }

// typeParameters returns, for example, "[K comparable, V any]" and "[K, V]".
func (f *flattener) typeParameters(list *types.TypeParamList) (declared, used string) {
	if list.Len() == 0 {
		return "", ""
	}
	for parameter := range list.TypeParams() {
		declared += fmt.Sprintf("%s %s,", parameter.Obj().Name(), f.text(parameter.Constraint()))
		used += parameter.Obj().Name() + ","
	}
	return "[" + declared + "]", "[" + used + "]"
}

var ownName = regexp.MustCompile(`«(.*?)»\.(\w+)`)

// text writes a type with flat names.
func (f *flattener) text(of types.Type) string {
	marked := types.TypeString(of, func(pkg *types.Package) string {
		if !strings.HasPrefix(pkg.Path(), f.module+"/") {
			f.imports[pkg.Path()] = notInAName.ReplaceAllString(pkg.Path(), "_")
			return f.imports[pkg.Path()]
		}
		f.packages[pkg.Path()] = pkg
		return "«" + pkg.Path() + "»"
	})
	return ownName.ReplaceAllStringFunc(marked, func(name string) string {
		parts := ownName.FindStringSubmatch(name)
		return f.declare(f.packages[parts[1]].Scope().Lookup(parts[2]))
	})
}
