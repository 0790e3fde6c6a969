package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/scoria/scoria/engine/internal/spirv"
)

// firstGroupMember opens the push-constant block of a kernel whose dispatches may be split.
// vkCmdDispatchBase cannot stand in for it: base plus count must itself be within the device's limit.
const firstGroupMember = "firstGroup"

func (s *shader) splittable() bool {
	isFirstGroup := func(i int) bool {
		return i < len(s.Push) && s.Push[i].Member == firstGroupMember && s.Push[i].Type == spirv.Uint32
	}
	return isFirstGroup(0) && isFirstGroup(2) && !isFirstGroup(3) && !s.UsesNumWorkgroups
}

// withFirstGroup returns a copy of the push constants for one piece of a split dispatch.
func (s *shader) withFirstGroup(push []byte, first [3]int) []byte {
	if first == [3]int{} {
		return push
	}
	push = slices.Clone(push)
	for axis, group := range first {
		binary.LittleEndian.PutUint32(push[s.Push[axis].Offset:], uint32(group))
	}
	return push
}

// encodePush lays a Go value out as the shader's block, number by number, so Go's padding plays no part.
func (s *shader) encodePush(value any) ([]byte, error) {
	fields := s.Push
	for len(fields) > 0 && fields[0].Member == firstGroupMember {
		fields = fields[1:]
	}
	var numbers []namedValue
	if value != nil {
		numbers = flatten(nil, "", reflect.Indirect(reflect.ValueOf(value)))
	}
	if len(numbers) != len(fields) {
		var wanted []string
		for _, f := range fields {
			wanted = append(wanted, f.Type.String()+" "+f.Member)
		}
		return nil, fmt.Errorf("push constants of type %T hold %d numbers, want %d: {%s}",
			value, len(numbers), len(fields), strings.Join(wanted, ", "))
	}
	push := make([]byte, s.PushBytes)
	for i, f := range fields {
		named := func(f spirv.Field) bool { return f.Member != "" && strings.EqualFold(f.Member, numbers[i].name) }
		if !named(f) && slices.ContainsFunc(fields, named) {
			return nil, fmt.Errorf("push constant %s stands where the shader has %s", numbers[i].name, f.Member)
		}
		if err := encodeScalar(push[f.Offset:], numbers[i].value, f.Type); err != nil {
			return nil, fmt.Errorf("push constant %s: %w", f.Member, err)
		}
	}
	return push, nil
}

type namedValue struct {
	name  string // of the outermost field
	value reflect.Value
}

func flatten(list []namedValue, name string, v reflect.Value) []namedValue {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "_" {
				list = flatten(list, cmp.Or(name, field.Name), value)
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			list = flatten(list, name, v.Index(i))
		}
	default:
		list = append(list, namedValue{name, v})
	}
	return list
}

var scalarOfKind = map[reflect.Kind]spirv.Scalar{
	reflect.Bool: spirv.Bool, reflect.Int32: spirv.Int32, reflect.Uint32: spirv.Uint32, reflect.Float32: spirv.Float32,
	reflect.Int64: spirv.Int64, reflect.Uint64: spirv.Uint64, reflect.Float64: spirv.Float64,
}

var integerRanges = map[spirv.Scalar][2]int64{
	spirv.Int32: {math.MinInt32, math.MaxInt32}, spirv.Uint32: {0, math.MaxUint32},
	spirv.Int64: {math.MinInt64, math.MaxInt64}, spirv.Uint64: {0, math.MaxInt64},
}

func encodeScalar(dst []byte, v reflect.Value, want spirv.Scalar) error {
	var bits uint64
	limits, integer := integerRanges[want]
	switch have := scalarOfKind[v.Kind()]; {
	case v.Kind() == reflect.Int && integer:
		if v.Int() < limits[0] || v.Int() > limits[1] {
			return fmt.Errorf("%d is outside the range of %v, %d to %d", v.Int(), want, limits[0], limits[1])
		}
		bits = uint64(v.Int())
	case have == spirv.Bool && (want == spirv.Bool || want == spirv.Uint32): // a bool in a block is a uint
		bits = uint64(bit(v.Bool()))
	case have != want || have == spirv.Other:
		return fmt.Errorf("got a Go %v for a GLSL %v", v.Kind(), want)
	case have == spirv.Float32:
		bits = uint64(math.Float32bits(float32(v.Float())))
	case have == spirv.Float64:
		bits = math.Float64bits(v.Float())
	case v.CanInt():
		bits = uint64(v.Int())
	default:
		bits = v.Uint()
	}
	copy(dst, binary.LittleEndian.AppendUint64(nil, bits)[:want.Size()])
	return nil
}
