package codec

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// Unshuffle undoes HDF5's shuffle, which stores the first bytes of all the elements, then the second, and so on.
// Bytes past the last whole element stay where they are. dst is as long as src.
func Unshuffle(dst, src []byte, elementSize int) {
	n, done := len(src)/elementSize, 0
	copy(dst[n*elementSize:], src[n*elementSize:])
	if elementSize == 2 { // most detectors' pixels: four at a time
		low, high := src[:n], src[n:]
		for ; done+4 <= n; done += 4 {
			binary.LittleEndian.PutUint64(dst[2*done:], spread(low[done:])|spread(high[done:])<<8)
		}
	}
	if done == n {
		return
	}
	for plane := range elementSize {
		at := done*elementSize + plane
		for _, b := range src[plane*n+done : (plane+1)*n] {
			dst[at] = b
			at += elementSize
		}
	}
}

// spread widens four bytes to 16 bits each.
func spread(b []byte) uint64 {
	v := uint64(binary.LittleEndian.Uint32(b))
	v = (v | v<<16) & 0x0000ffff0000ffff
	return (v | v<<8) & 0x00ff00ff00ff00ff
}

// Fletcher32Size is the length of the checksum that HDF5 appends to a chunk.
const Fletcher32Size = 4

// CheckFletcher32 verifies the checksum that ends b, and returns the bytes before it.
func CheckFletcher32(b []byte) ([]byte, error) {
	if len(b) < Fletcher32Size {
		return nil, errors.New("it is too short to hold its checksum")
	}
	data := b[:len(b)-Fletcher32Size]
	stored, sum := binary.LittleEndian.Uint32(b[len(data):]), fletcher32(data)
	before163 := bits.RotateLeft32(bits.ReverseBytes32(sum), 16) // HDF5 before 1.6.3 swapped the bytes of each half
	if stored != sum && stored != before163 {
		return nil, errors.New("its Fletcher-32 checksum does not match")
	}
	return data, nil
}

// fletcher32 sums big-endian 16-bit words, and those sums, in ones' complement. An odd byte is padded with 0.
func fletcher32(b []byte) uint32 {
	const block = 1 << 20 // bytes whose sums cannot overflow
	var words, sums uint64
	for len(b) > 0 {
		part := b[:min(len(b), block)]
		b = b[len(part):]
		for ; len(part) >= 2; part = part[2:] {
			words += uint64(binary.BigEndian.Uint16(part))
			sums += words
		}
		if len(part) == 1 {
			words += uint64(part[0]) << 8
			sums += words
		}
		words, sums = foldCarries(words), foldCarries(sums)
	}
	return uint32(sums<<16 | words)
}

func foldCarries(v uint64) uint64 {
	for v > 0xffff {
		v = v&0xffff + v>>16
	}
	return v
}

// UnpackBits widens the unsigned samples of up to 16 bits that src packs most significant bit first, as TIFF does.
func UnpackBits(dst []uint16, src []byte, bitsPerSample int) {
	var pending uint32
	held := 0
	for i := range dst {
		for held < bitsPerSample {
			pending, held, src = pending<<8|uint32(src[0]), held+8, src[1:]
		}
		held -= bitsPerSample
		dst[i] = uint16(pending >> held & (1<<bitsPerSample - 1))
	}
}
