package arrayfile

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"testing"
)

func npyWithHeader(version byte, header string, data []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', version, 0}, uint32(len(header)))
	if version == 1 {
		file = file[:10]
	}
	return slices.Concat(file, []byte(header), data)
}

func npyFile(descr string, fortran bool, shape []int, data []byte) []byte {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	return npyWithHeader(1, fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, order, FormatShape(shape)), data)
}

func encode(order binary.ByteOrder, values any) []byte {
	b, err := binary.Append(nil, order, values)
	if err != nil {
		panic(err)
	}
	return b
}

func TestNPYTypes(t *testing.T) {
	for code, c := range map[string]struct {
		name   string
		stored any
		want   []complex128
	}{
		"b1":  {"bool", []uint8{0, 2}, []complex128{0, 1}},
		"i1":  {"int8", []int8{-128, 1}, []complex128{-128, 1}},
		"i2":  {"int16", []int16{-300, 1}, []complex128{-300, 1}},
		"i4":  {"int32", []int32{-1 << 20, 1}, []complex128{-1 << 20, 1}},
		"i8":  {"int64", []int64{-1 << 40, 1}, []complex128{-1 << 40, 1}},
		"u1":  {"uint8", []uint8{255, 1}, []complex128{255, 1}},
		"u2":  {"uint16", []uint16{65000, 1}, []complex128{65000, 1}},
		"u4":  {"uint32", []uint32{1 << 31, 1}, []complex128{1 << 31, 1}},
		"u8":  {"uint64", []uint64{1 << 63, 1}, []complex128{1 << 63, 1}},
		"f2":  {"float16", []uint16{0xc100, 0x0001, 0x7bff, 0x7c00}, []complex128{-2.5, 0x1p-24, 65504, complex(math.Inf(1), 0)}},
		"f4":  {"float32", []float32{-2.5, 1}, []complex128{-2.5, 1}},
		"f8":  {"float64", []float64{0.1, 1}, []complex128{0.1, 1}},
		"c8":  {"complex64", []complex64{1 + 2i, 3}, []complex128{1 + 2i, 3}},
		"c16": {"complex128", []complex128{0.1 - 2i, 3}, []complex128{0.1 - 2i, 3}},
	} {
		for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
			path := tempFile(t, npyFile(mark+code, false, []int{len(c.want)}, encode(order, c.stored)))
			wantArray(t, path, c.want, len(c.want))
			a := open(t, path)
			raw, err := ReadRaw(a)
			if err != nil || !bytes.Equal(raw, encode(binary.LittleEndian, c.stored)) || a.Type().String() != c.name {
				t.Errorf("%s%s: got %v %x, %v", mark, code, a.Type(), raw, err)
			}
		}
	}
}

func TestNPYHeaders(t *testing.T) {
	for version := range byte(3) {
		wantArray(t, tempFile(t, npyWithHeader(version+1, `{"shape":(1L,2L),"fortran_order":False,"descr":"|u1"}`, []byte{7, 8})), []int32{7, 8}, 1, 2)
	}
	wantArray(t, tempFile(t, npyFile("|u1", true, nil, []byte{7})), []float32{7})
	wantArray(t, tempFile(t, npyFile("<f8", true, []int{3, 0}, nil)), []float32{}, 3, 0)
}

func TestNPYLongDouble(t *testing.T) {
	// Each holds 0, 1 and -2.5.
	for _, c := range []struct{ descr, data string }{
		{"<f12", "000000000000000000000000" + "0000000000000080ff3f0000" + "00000000000000a000c00000"},
		{"<f16", "00000000000000000000deadbeef0000" + "0000000000000080ff3f123456780000" + "00000000000000a000c0000000000000"},
		{"<f16", "00000000000000000000000000000000" + "0000000000000000000000000000ff3f" + "000000000000000000000000004000c0"},
	} {
		data, err := hex.DecodeString(c.data)
		must(t, err)
		wantArray(t, tempFile(t, npyFile(c.descr, false, []int{3}, data)), []float64{0, 1, -2.5}, 3)
	}
}

func TestNPYRefusals(t *testing.T) {
	for want, file := range map[string][]byte{
		"empty":                              nil,
		"npz":                                []byte("PK\x03\x04...."),
		"pickle;":                            []byte("\x80\x04\x95"),
		"pickled Python objects":             npyFile("|O", false, []int{1}, nil),
		"holds text":                         npyFile("<U5", false, []int{1}, nil),
		"structured":                         npyWithHeader(1, "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", nil),
		"damaged":                            npyWithHeader(1, "{'descr': '<f4', 'shape': (1,)}", nil),
		"version 4.0":                        npyWithHeader(4, "{}", nil),
		"expected 24 bytes of data":          npyFile("<f4", false, []int{2, 3}, make([]byte, 23)),
		"expected 4294967295 bytes of heade": []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
		"negative":                           npyFile("<f4", false, []int{-1}, nil),
		"over the limit":                     npyFile("<f4", false, []int{1 << 32, 1 << 32}, nil),
		"unknown layout":                     npyFile("<f16", false, []int{1}, bytes.Repeat([]byte{1}, 16)),
	} {
		_, err := Open(tempFile(t, file))
		wantError(t, err, want)
	}
}
