package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Call is an op with its arguments.
type Call struct {
	Op      string
	Arrays  Arrays
	Options any // of the type of the op's, or nil for the defaults
}

// Arrays are a call's outputs and inputs, by name. One that is optional may be absent or nil.
type Arrays map[string]*Array

func (c Call) floats(name string) []float32 { return Elements[float32](c.Arrays[name]) }

// optionsOf returns a call's options, given their type.
func optionsOf[T any](c Call) T {
	opts, _ := c.Options.(T)
	return opts
}

// ErrType marks an array whose elements have the wrong type.
var ErrType = errors.New("wrong type")

// CheckType returns an [ErrType] unless an array has one of some types.
func CheckType(name string, got Type, want ...Type) error {
	if slices.Contains(want, got) {
		return nil
	}
	choices := strings.ReplaceAll(strings.Trim(fmt.Sprint(want), "[]"), " ", " or ")
	return fmt.Errorf("%w: %s is of type %v, want %s", ErrType, name, got, choices)
}

// Arguments lists the outputs, and then the inputs.
func (op Op) Arguments() []Argument { return slices.Concat(op.Outputs, op.Inputs) }

// Argument returns the argument of a name.
func (op Op) Argument(name string) (Argument, error) {
	return find("argument", name, op.Arguments(), func(a Argument) string { return a.Name })
}

// AllowedTypes is Types with its default filled in.
func (a Argument) AllowedTypes() []Type {
	if a.Types == nil {
		return []Type{Float32}
	}
	return a.Types
}

// AllowsRank reports whether an array may have so many dimensions.
func (a Argument) AllowsRank(rank int) bool {
	commas := strings.Count(a.Dimensions, ",")
	if strings.HasPrefix(a.Dimensions, "...") {
		return rank >= commas
	}
	return rank == commas+1
}

func (a Argument) check(given *Array) error {
	switch {
	case given == nil && a.Optional:
		return nil
	case given == nil:
		return fmt.Errorf("%s is missing", a.Name)
	case !a.AllowsRank(len(given.Shape)):
		return fmt.Errorf("%s has shape %v, want [%s]", a.Name, given.Shape, a.Dimensions)
	case a.Table && given.Device != nil:
		return fmt.Errorf("%s is on the device, want a host array", a.Name)
	}
	return CheckType(a.Name, given.Type, a.AllowedTypes()...)
}

// OptionFields lists the fields of the op's options. The JSON tag of each is its name.
func (op Op) OptionFields() []reflect.StructField {
	if op.Options == nil {
		return nil
	}
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeOf(op.Options)), func(f reflect.StructField) bool { return f.Anonymous })
}

// ParseOptions reads a JSON object as a value for [Call.Options]. An empty text gives the defaults.
func (op Op) ParseOptions(text string) (any, error) {
	if text == "" {
		return op.Options, nil
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &given); err != nil {
		return nil, fmt.Errorf("the options are %.200q, want a JSON object", text)
	}
	if op.Options == nil {
		op.Options = struct{}{}
	}
	opts := reflect.New(reflect.TypeOf(op.Options)).Elem()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		field, err := find("option", name, op.OptionFields(), func(f reflect.StructField) string { return f.Tag.Get("json") })
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(given[name], opts.FieldByIndex(field.Index).Addr().Interface()); err != nil {
			return nil, fmt.Errorf("option %s is %.200s, want a %v", name, given[name], field.Type.Kind())
		}
	}
	return opts.Interface(), nil
}
