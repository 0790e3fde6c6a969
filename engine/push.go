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
func (s *shader) withFirstGroup(push stepData, first [3]int) stepData {
	if first == [3]int{} {
		return push
	}
	push.bytes = slices.Clone(push.bytes)
	for axis, group := range first {
		binary.LittleEndian.PutUint32(push.bytes[s.Push[axis].Offset:], uint32(group))
	}
	return push
}

// encodePush lays a Go value out as the shader's block, number by number, so Go's padding plays no part.
func (s *shader) encodePush(value any) (stepData, error) {
	fields := s.Push
	for len(fields) > 0 && fields[0].Member == firstGroupMember {
		fields = fields[1:]
	}
	var numbers []number
	if value != nil {
		v := reflect.ValueOf(value)
		if paramOf(v) == nil {
			v = reflect.Indirect(v)
		}
		numbers = flatten(nil, number{value: v})
	}
	if len(numbers) != len(fields) {
		var wanted []string
		for _, f := range fields {
			wanted = append(wanted, f.Type.String()+" "+f.Member)
		}
		return stepData{}, fmt.Errorf("push constants of type %T hold %d numbers, want %d: {%s}",
			value, len(numbers), len(fields), strings.Join(wanted, ", "))
	}
	push := stepData{bytes: make([]byte, s.PushBytes)}
	for i, f := range fields {
		n := numbers[i]
		named := func(f spirv.Field) bool { return f.Member != "" && strings.EqualFold(f.Member, n.name) }
		if !named(f) && slices.ContainsFunc(fields, named) {
			return stepData{}, fmt.Errorf("push constant %s stands where the shader has %s", n.name, f.Member)
		}
		if err := push.add(n, f); err != nil {
			return stepData{}, fmt.Errorf("push constant %s: %w", f.Member, err)
		}
	}
	return push, nil
}

// number is one leaf of a Go value.
type number struct {
	name  string // of the outermost field
	value reflect.Value
	param anyParam // the Param that value lies in, if any
}

// flatten appends the leaves of n. What it cannot take apart is a leaf too, which encodeScalar refuses.
func flatten(list []number, n number) []number {
	v, fixed := n.value, n.param == nil // what a Param points to could change with no call of Set
	switch kind := v.Kind(); {
	case fixed && paramOf(v) != nil:
		param := paramOf(v)
		return flatten(list, number{n.name, param.storage(), param})
	case kind == reflect.Struct && !isParam(v.Type()):
		for field, value := range v.Fields() {
			if field.Name != "_" {
				list = flatten(list, number{cmp.Or(n.name, field.Name), value, n.param})
			}
		}
	case kind == reflect.Interface && fixed && !v.IsNil():
		return flatten(list, number{name: n.name, value: v.Elem()})
	case kind == reflect.Array, kind == reflect.Slice && fixed:
		for i := range v.Len() {
			list = flatten(list, number{n.name, v.Index(i), n.param})
		}
	default:
		list = append(list, n)
	}
	return list
}

// These are arrays, not maps, since each number of a Param goes through them in every run.
var (
	scalarOfKind = [reflect.UnsafePointer + 1]spirv.Scalar{
		reflect.Bool: spirv.Bool, reflect.Int32: spirv.Int32, reflect.Uint32: spirv.Uint32, reflect.Float32: spirv.Float32,
		reflect.Int64: spirv.Int64, reflect.Uint64: spirv.Uint64, reflect.Float64: spirv.Float64,
	}
	integerRanges = [spirv.Float64 + 1][2]int64{
		spirv.Int32: {math.MinInt32, math.MaxInt32}, spirv.Uint32: {0, math.MaxUint32},
		spirv.Int64: {math.MinInt64, math.MaxInt64}, spirv.Uint64: {0, math.MaxInt64},
	}
)

func encodeScalar(dst []byte, v reflect.Value, want spirv.Scalar) error {
	var bits uint64
	limits := integerRanges[want]
	switch have := scalarOfKind[v.Kind()]; {
	case v.Kind() == reflect.Int && limits != [2]int64{}:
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
	if want.Size() == 8 {
		binary.LittleEndian.PutUint64(dst, bits)
	} else {
		binary.LittleEndian.PutUint32(dst, uint32(bits))
	}
	return nil
}
