package npy

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// A longDouble presents an array of C's long double as float64.
//
// NPY does not say whether that is the padded 80-bit type of x86 or the IEEE
// 128-bit type of Arm. The values do: each layout keeps its exponent where the
// other has fraction or padding, so the wrong one gives absurd magnitudes.
type longDouble struct {
	*array
	size   int
	decode decoder
}

// A decoder rounds one value, and reports whether it is well formed and within
// the range of float64.
type decoder func([]byte) (value float64, ok bool)

var errLongDouble = errors.New("its longdouble values are in an unknown layout or past the range of float64; " +
	"save it with astype('float64') on the machine that wrote it")

func openLongDouble(a *array, size int) (storage.Source, error) {
	if a.bigEndian {
		return nil, errLongDouble
	}
	a.layout.Type = element.Float64
	l := &longDouble{a, size, decodeX87}
	if size == 12 {
		return l, nil
	}
	// The first block that is not all zero decides.
	block := make([]byte, 4096*size)
	for done, total := 0, storage.Len(a.layout.Shape)*size; done < total; done += len(block) {
		block = block[:min(len(block), total-done)]
		if err := storage.ReadAt(a.File, block, a.offset+int64(done)); err != nil {
			return nil, err
		}
		x87Valid, x87Nonzero := survey(block, decodeX87)
		quadValid, quadNonzero := survey(block, decodeQuad)
		switch x87, quad := x87Valid && x87Nonzero, quadValid && quadNonzero; {
		case x87 && !quad:
			return l, nil
		case quad && !x87:
			l.decode = decodeQuad
			return l, nil
		case x87 || !x87Valid:
			return nil, errLongDouble
		}
	}
	return l, nil
}

func survey(block []byte, decode decoder) (valid, nonzero bool) {
	for b := range slices.Chunk(block, 16) {
		value, ok := decode(b)
		if !ok {
			return false, false
		}
		nonzero = nonzero || value != 0
	}
	return true, nonzero
}

func (l *longDouble) ReadBox(dst []byte, box storage.Box) error {
	raw := make([]byte, len(dst)/8*l.size)
	if err := storage.ReadDense(raw, l.File, l.offset, l.layout.Shape, l.size, box); err != nil {
		return err
	}
	for i := range len(dst) / 8 {
		value, ok := l.decode(raw[i*l.size:])
		if !ok {
			return errLongDouble
		}
		binary.LittleEndian.PutUint64(dst[8*i:], math.Float64bits(value))
	}
	return nil
}

func decodeX87(b []byte) (float64, bool) {
	return assemble(binary.LittleEndian.Uint16(b[8:]), binary.LittleEndian.Uint64(b))
}

func decodeQuad(b []byte) (float64, bool) {
	low, high := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])
	top := uint16(high >> 48)
	significand := high<<16>>1 | low>>49
	if low<<15 != 0 {
		significand |= 1 // so that the bits dropped still break a rounding tie
	}
	if top&0x7fff != 0 {
		significand |= 1 << 63
	}
	return assemble(top, significand)
}

// assemble takes the sign and 15-bit exponent that both layouts share, and a
// significand whose top bit is the integer part.
func assemble(top uint16, significand uint64) (float64, bool) {
	const bias = 16383
	sign, exponent := 1-2*float64(top>>15), int(top&0x7fff)
	switch {
	case exponent == 0 || significand>>63 == 0:
		return math.Copysign(0, sign), exponent == 0 && significand == 0
	case exponent == 0x7fff && significand<<1 == 0:
		return math.Inf(int(sign)), true
	case exponent == 0x7fff:
		return math.NaN(), true
	}
	value := math.Ldexp(float64(significand), exponent-bias-63)
	return sign * value, value != 0 && !math.IsInf(value, 0)
}
