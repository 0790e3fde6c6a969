package tiff

import (
	"bytes"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// A hollowFile has pixels that take no memory: each byte is its page's number.
type hollowFile struct {
	head, tail       []byte
	pages, pageBytes int
}

func (f hollowFile) ReadAt(p []byte, offset int64) (int, error) {
	for i := range p {
		switch at := int(offset) + i - len(f.head); {
		case at < 0:
			p[i] = f.head[at+len(f.head)]
		case at < f.pages*f.pageBytes:
			p[i] = byte(at / f.pageBytes)
		default:
			p[i] = f.tail[at-f.pages*f.pageBytes]
		}
	}
	return len(p), nil
}

func (hollowFile) Close() error { return nil }

func TestBigTIFFPast4GiB(t *testing.T) {
	for pages, version := range map[int]byte{255: 42, 256: 43, 300: 43} {
		shape := []int{pages, 2048, 2048}
		e, err := NewEnvelope(element.Float32, shape, nil)
		if err != nil {
			t.Fatal(err)
		}
		var tail bytes.Buffer
		if err := e.WriteTail(&tail); err != nil {
			t.Fatal(err)
		}
		f := hollowFile{e.Head(), tail.Bytes(), pages, 4 * 2048 * 2048}
		source, err := Open(f, int64(len(f.head)+pages*f.pageBytes+len(f.tail)))
		if err != nil {
			t.Fatal(err)
		}
		last := make([]byte, 4)
		err = source.ReadBox(last, storage.Box{Start: []int{pages - 1, 2047, 2047}, Count: []int{1, 1, 1}})
		if err != nil || f.head[2] != version || !slices.Equal(source.Layout().Shape, shape) || last[3] != byte(pages-1) {
			t.Errorf("%d pages: version %d, shape %v, last pixel %v, %v", pages, f.head[2], source.Layout().Shape, last, err)
		}
	}
}
