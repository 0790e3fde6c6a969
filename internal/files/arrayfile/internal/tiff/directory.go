package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// HasMagic reports whether a file that starts with start is a TIFF or BigTIFF.
func HasMagic(start string) bool {
	switch start[:min(len(start), 4)] {
	case "II\x2a\x00", "MM\x00\x2a", "II\x2b\x00", "MM\x00\x2b":
		return true
	}
	return false
}

// A parser reads a file's structure. Its first error sticks, after which reads
// return nothing.
type parser struct {
	r         io.ReaderAt
	size      int
	bigEndian bool
	word      int // bytes in an offset: 4, or 8 in BigTIFF
	// budget is the bytes left to read. It keeps time and memory in proportion
	// to the file when many directories point at one large table.
	budget int
	err    error
}

// newParser also returns the offset of the first directory.
func newParser(r io.ReaderAt, size int) (*parser, int) {
	p := &parser{r: r, size: size, word: 4, budget: 2*size + 1<<16}
	magic := p.read(0, 4, "header")
	if !HasMagic(string(magic)) {
		p.fail(errors.New("not a TIFF file"))
		return p, 0
	}
	if p.bigEndian = magic[0] == 'M'; p.integer(magic[2:]) == 0x2b {
		p.word = 8
	}
	return p, p.integer(p.read(p.word, p.word, "header"))
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// holds reports whether the file has n bytes at offset, and fails if not.
func (p *parser) holds(offset, n int, what string) bool {
	if n > p.size-offset {
		p.fail(fmt.Errorf("%w: expected %d bytes of %s at offset %d, found %d",
			storage.ErrTruncated, n, what, offset, max(p.size-offset, 0)))
	}
	return p.err == nil
}

func (p *parser) read(offset, n int, what string) []byte {
	if !p.holds(offset, n, what) {
		return nil
	}
	if p.budget -= n; p.budget < 0 {
		p.fail(fmt.Errorf("the TIFF is damaged: its directories describe more than its %d bytes can hold", p.size))
		return nil
	}
	b := make([]byte, n)
	if p.fail(storage.ReadAt(p.r, b, int64(offset))); p.err != nil {
		return nil
	}
	return b
}

// integer decodes an unsigned number of up to 8 bytes. It saturates above any
// size that is accepted, so that sums and small multiples cannot overflow.
func (p *parser) integer(b []byte) int {
	var wide [8]byte
	var v uint64
	if p.bigEndian {
		copy(wide[8-len(b):], b)
		v = binary.BigEndian.Uint64(wide[:])
	} else {
		copy(wide[:], b)
		v = binary.LittleEndian.Uint64(wide[:])
	}
	return int(min(v, 2*storage.MaxBytes))
}

// A directory holds one page's fields by tag.
type directory struct {
	*parser
	fields map[int]field
}

type field struct {
	kind, count int
	value       []byte // the values if they fit in a word, else their offset
}

// directory returns the directory at offset and the offset of the next.
func (p *parser) directory(offset int) (d directory, next int) {
	countSize, entrySize := 2, 4+2*p.word
	if p.word == 8 {
		countSize = 8
	}
	count := p.integer(p.read(offset, countSize, "directory"))
	b := p.read(offset+countSize, count*entrySize+p.word, "directory")
	d = directory{p, map[int]field{}}
	for ; len(b) >= entrySize; b = b[entrySize:] {
		// Where a tag is repeated, as the description may be, the first counts.
		if tag := p.integer(b[:2]); !d.has(tag) {
			d.fields[tag] = field{p.integer(b[2:4]), p.integer(b[4 : 4+p.word]), b[4+p.word : entrySize]}
		}
	}
	return d, p.integer(b)
}

func (d directory) has(tag int) bool { return d.fields[tag].count > 0 }

func (d directory) content(f field, size int) []byte {
	if n := f.count * size; n <= d.word {
		return f.value[:n]
	}
	return d.read(d.integer(f.value), f.count*size, "tag values")
}

var integerSizes = map[int]int{typeByte: 1, typeShort: 2, typeLong: 4, typeLong8: 8}

func (d directory) numbers(tag int) []int {
	if !d.has(tag) {
		return nil
	}
	size, ok := integerSizes[d.fields[tag].kind]
	if !ok {
		d.fail(fmt.Errorf("the TIFF is damaged: tag %d has type %d, not an unsigned integer", tag, d.fields[tag].kind))
		return nil
	}
	b := d.content(d.fields[tag], size)
	values := make([]int, len(b)/size)
	for i := range values {
		values[i] = d.integer(b[i*size:][:size])
	}
	return values
}

func (d directory) number(tag, absent int) int {
	if values := d.numbers(tag); len(values) > 0 {
		return values[0]
	}
	return absent
}

func (d directory) text(tag int) string { return string(d.content(d.fields[tag], 1)) }
