// Package edf reads the ESRF Data Format: frames of a text header in braces
// followed by binary data.
package edf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const (
	maxFrames          = 1 << 22
	maxCompressedFrame = 1 << 30 // bytes after decompression, all held at once
)

type compression int

const (
	plain compression = iota
	gzipped
	zlibbed
)

type frame struct {
	shape        []int
	t            element.Type
	bigEndian    bool
	compression  compression
	offset, size int // of the stored data
}

func (f *frame) describe() string { return fmt.Sprintf("%s %s", f.t, storage.Tuple(f.shape)) }

type series struct {
	storage.File
	layout storage.Layout
	frames []frame
}

// Open reads the headers of a file of size bytes. On success the source owns f.
func Open(f storage.File, size int64) (storage.Source, error) {
	frames, err := readFrames(f, int(size))
	if err != nil && len(frames) > 0 {
		return nil, fmt.Errorf("frame %d: %w", len(frames)+1, err)
	} else if err != nil {
		return nil, err
	}
	first := frames[0]
	s := &series{File: f, frames: frames, layout: storage.Layout{Shape: first.shape, Type: first.t}}
	if len(frames) > 1 {
		s.layout.Shape = slices.Concat([]int{len(frames)}, first.shape)
	}
	if first.compression != plain {
		s.layout.Chunk = slices.Clone(s.layout.Shape)
		s.layout.Chunk[0] /= len(frames)
	}
	if _, err := storage.ByteSize(s.layout.Shape, first.t.Size()); err != nil {
		return nil, err
	}
	return s, nil
}

// readFrames returns the frames before the first error.
func readFrames(r io.ReaderAt, size int) (frames []frame, err error) {
	var defaults header
	for offset := 0; len(frames) <= maxFrames; {
		h, data, err := readHeader(r, offset, size)
		switch {
		case errors.Is(err, io.EOF) && len(frames) == 0:
			return nil, errors.New("the EDF has no image")
		case errors.Is(err, io.EOF):
			return frames, nil
		case err != nil:
			return frames, err
		case offset == 0 && h["edf_dataformatversion"] != "" && h["edf_datablockid"] == "" && h["size"] == "":
			defaults, offset = h, data // a general header, which has no data
			continue
		}
		f, err := h.frame(defaults)
		if err != nil {
			return frames, err
		}
		if f.size > size-data {
			return frames, fmt.Errorf("the file is truncated: expected %d bytes of data at offset %d, found %d", f.size, data, size-data)
		}
		if len(frames) > 0 && (f.t != frames[0].t || !slices.Equal(f.shape, frames[0].shape)) {
			return frames, fmt.Errorf("it is %s, but frame 1 is %s", f.describe(), frames[0].describe())
		}
		f.offset, offset = data, data+f.size
		frames = append(frames, f)
	}
	return nil, fmt.Errorf("it has more than %d frames", maxFrames)
}

func (s *series) Layout() storage.Layout { return s.layout }

func (s *series) ReadBox(dst []byte, box storage.Box) error {
	return storage.ReadFrames(dst, s.layout.Shape, len(s.frames[0].shape), box, func(dst []byte, index int, box storage.Box) error {
		f := &s.frames[index]
		var data io.ReaderAt = s.File
		offset := int64(f.offset)
		if f.compression != plain {
			pixels, err := f.decompress(io.NewSectionReader(s.File, offset, int64(f.size)))
			if err != nil {
				return fmt.Errorf("cannot decompress frame %d: %w", index+1, err)
			}
			data, offset = bytes.NewReader(pixels), 0
		}
		err := storage.ReadDense(dst, data, offset, f.shape, f.t.Size(), box)
		if f.bigEndian {
			element.Swap(dst, f.t)
		}
		return err
	})
}

func (f *frame) decompress(stored io.Reader) ([]byte, error) {
	var stream io.Reader
	var err error
	if f.compression == zlibbed {
		stream, err = zlib.NewReader(stored)
	} else {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(stored); err == nil {
			unzipped.Multistream(false) // padding may follow
		}
		stream = unzipped
	}
	if err != nil {
		return nil, err
	}
	pixels := make([]byte, storage.Len(f.shape)*f.t.Size())
	if _, err := io.ReadFull(stream, pixels); err != nil {
		return nil, err
	}
	// Reaching the end verifies the checksum.
	if extra, err := io.Copy(io.Discard, io.LimitReader(stream, 1)); err != nil || extra == 0 {
		return pixels, err
	}
	return nil, fmt.Errorf("it holds more than the %d bytes of %s", len(pixels), f.describe())
}
