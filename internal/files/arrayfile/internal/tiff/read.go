package tiff

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const maxPages = 1 << 22

type stack struct {
	storage.File
	layout    storage.Layout
	bigEndian bool
	pages     []page
	// dense is set if all planes follow the first page's pixels, with no
	// directories of their own.
	dense bool
}

// Open reads the directories of a file of size bytes. On success the source owns f.
func Open(f storage.File, size int64) (storage.Source, error) {
	p, offset := newParser(f, int(size))
	pages, description, err := p.pages(offset)
	if err != nil {
		return nil, err
	}
	first := pages[0]
	s := &stack{File: f, bigEndian: p.bigEndian, pages: pages}
	s.layout = storage.Layout{Type: first.t, Shape: []int{len(pages), first.height, first.width}}
	s.layout.Description = description
	if len(pages) == 1 {
		s.layout.Shape = s.layout.Shape[1:]
	}
	if err := s.applyDescription(p, description); err != nil {
		return nil, err
	}
	if _, err := storage.ByteSize(s.layout.Shape, first.t.Size()); err != nil {
		return nil, err
	}
	if first.compression != compressionNone {
		s.layout.Chunk = append(slices.Repeat([]int{1}, len(s.layout.Shape)-2),
			min(first.blockHeight, first.height), min(first.blockWidth, first.width))
	}
	return withMeaning(s, description)
}

// pages follows the chain of directories, and returns the first one's description.
func (p *parser) pages(offset int) (pages []page, description string, err error) {
	seen := map[int]bool{}
	stored := 0
	for offset != 0 && p.err == nil {
		if seen[offset] {
			return nil, "", fmt.Errorf("the TIFF is damaged: its pages form a loop at offset %d", offset)
		}
		if seen[offset] = true; len(seen) > maxPages {
			return nil, "", fmt.Errorf("it has more than %d pages", maxPages)
		}
		var d directory
		d, offset = p.directory(offset)
		if d.number(tagSubfileType, 0)&(subfileThumbnail|subfileMask) != 0 {
			continue
		}
		if len(pages) == 0 {
			description = strings.TrimRight(d.text(tagDescription), "\x00")
		}
		next, err := d.page(strings.HasPrefix(description, imageJMark))
		if err != nil && len(pages) > 0 {
			return nil, "", fmt.Errorf("page %d: %w", len(pages)+1, err)
		} else if err != nil {
			return nil, "", err
		}
		pages = append(pages, next)
		if first := pages[0]; next.t != first.t || next.height != first.height || next.width != first.width {
			return nil, "", fmt.Errorf("page %d is %s, but page 1 is %s", len(pages), next.describe(), first.describe())
		}
		// Blocks that overlap would let a small file claim any size.
		for _, size := range next.sizes {
			if stored += size; stored > p.size {
				return nil, "", fmt.Errorf("the TIFF is damaged: its pages claim more than its %d bytes", p.size)
			}
		}
	}
	if len(pages) == 0 {
		p.fail(errors.New("the TIFF has no image"))
	}
	return pages, description, p.err
}

const imageJMark = "ImageJ="

// applyDescription adopts the shape that ImageJ or tifffile noted. Past 4 GiB
// they write one directory and let the other planes follow its pixels.
func (s *stack) applyDescription(p *parser, text string) error {
	first := s.pages[0]
	shape, continues := describedShape(text, first.height, first.width)
	size, err := storage.ByteSize(shape, first.t.Size())
	if shape == nil || err != nil {
		return err
	}
	switch planes := storage.Len(shape[:len(shape)-2]); {
	case planes == len(s.pages):
	case planes < len(s.pages) || !continues:
		return nil // an editor kept the description of another stack
	case len(s.pages) > 1 || !first.isDense():
		return fmt.Errorf("the file is truncated: its description gives %d images, but it has %d pages", planes, len(s.pages))
	case !p.holds(first.offsets[0], size, fmt.Sprintf("the %d images that its description gives", planes)):
		return p.err
	default:
		s.dense = true
	}
	s.layout.Shape = shape
	return nil
}

// describedShape returns nil if text gives no shape that ends in the page's.
// continues is set if there may be more planes than directories.
func describedShape(text string, height, width int) (shape []int, continues bool) {
	text = ownJSON(text)
	if !strings.HasPrefix(text, imageJMark) {
		var d struct {
			Shape     []int
			Truncated bool
		}
		if json.Unmarshal([]byte(text), &d) != nil || !slices.Equal(d.Shape[max(len(d.Shape)-2, 0):], []int{height, width}) {
			return nil, false
		}
		return d.Shape, d.Truncated
	}
	values := map[string]int{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		n, _ := strconv.ParseInt(value, 10, 32)
		values[key] = int(n)
	}
	if values["images"] < 2 {
		return nil, false
	}
	for _, axis := range []string{"frames", "slices", "channels"} {
		if values[axis] > 1 {
			shape = append(shape, values[axis])
		}
	}
	if planes, err := storage.ByteSize(shape, 1); err != nil || planes != values["images"] {
		shape = []int{values["images"]}
	}
	return append(shape, height, width), true
}

func (s *stack) Layout() storage.Layout { return s.layout }

func (s *stack) ReadBox(dst []byte, box storage.Box) error {
	if s.dense {
		err := storage.ReadDense(dst, s.File, int64(s.pages[0].offsets[0]), s.layout.Shape, s.layout.Type.Size(), box)
		if s.bigEndian {
			element.Swap(dst, s.layout.Type)
		}
		return err
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	return storage.ReadFrames(dst, s.layout.Shape, 2, box, func(dst []byte, index int, box storage.Box) error {
		if err := s.readPage(dst, &s.pages[index], box, d); err != nil {
			return fmt.Errorf("page %d: %w", index+1, err)
		}
		return nil
	})
}

func (s *stack) readPage(dst []byte, p *page, box storage.Box, d *decoder) error {
	size := p.t.Size()
	top, left, bottom, right := box.Start[0], box.Start[1], box.Start[0]+box.Count[0], box.Start[1]+box.Count[1]
	for y := top - top%p.blockHeight; y < bottom; y += p.blockHeight {
		for x := left - left%p.blockWidth; x < right; x += p.blockWidth {
			block := y/p.blockHeight*ceilDiv(p.width, p.blockWidth) + x/p.blockWidth
			y0, x0 := max(y, top), max(x, left)
			w := window{
				Box: storage.Box{
					Start: []int{y0 - y, x0 - x},
					Count: []int{min(y+p.blockHeight, bottom) - y0, min(x+p.blockWidth, right) - x0},
				},
				dst: dst[((y0-top)*box.Count[1]+x0-left)*size:], stride: box.Count[1] * size,
			}
			if err := d.readBlock(w, s, p, block); err != nil {
				return err
			}
		}
	}
	return nil
}
