// Package codec undoes the compressions and filters of array files. Each function writes no more than the buffer
// that it is given, whatever the data claims, and is safe for concurrent use.
package codec

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A Decompressor decodes all of src into dst and returns the bytes written.
type Decompressor func(dst, src []byte) (int, error)

// ErrTooLong is the error for data that decodes to more than there is room for.
var ErrTooLong = errors.New("it decompresses to more bytes than it should")

// MaxZstdWindow is the most history that a Zstandard frame may ask for. It is the zstd program's own default.
const MaxZstdWindow = 128 << 20

var inflaters sync.Pool

// Zlib is the [Decompressor] of Deflate in zlib's wrapping (RFC 1950), whose checksum it verifies.
func Zlib(dst, src []byte) (n int, err error) {
	stream, reused := inflaters.Get().(io.Reader)
	if reused {
		err = stream.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		stream, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return 0, err
	}
	defer inflaters.Put(stream)
	for err == nil && n < len(dst) {
		var read int
		read, err = stream.Read(dst[n:])
		n += read
	}
	if err == nil { // the checksum is read only with the end of the stream
		if _, err = io.ReadFull(stream, make([]byte, 1)); err == nil {
			return n, ErrTooLong
		}
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	const everyCore = 0
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(everyCore), zstd.WithDecodeAllCapLimit(true),
		zstd.WithDecoderMaxWindow(MaxZstdWindow))
})

// Zstd is the [Decompressor] of Zstandard (RFC 8878).
func Zstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || len(out) > len(dst) {
		return 0, ErrTooLong
	}
	if len(out) > 0 && &out[0] != &dst[0] { // the decoder wanted slack, and moved
		copy(dst, out)
	}
	return len(out), err
}

// LZF is the [Decompressor] of Marc Lehmann's LZF, as h5py stores it: with no header.
//
// Each item opens with a byte whose top 3 bits are a length. If that is 0, the low 5 bits count the literal bytes that
// follow, less 1. Otherwise the item repeats length + 2 earlier bytes. A length of 7 goes on in the next byte, and the
// low 5 bits with the byte after that are the distance back, less 1.
func LZF(dst, src []byte) (n int, err error) {
	for at := 0; at < len(src); {
		length, low := int(src[at]>>5), int(src[at]&31)
		at++
		if length == 0 {
			length = low + 1
			if length > len(src)-at {
				return n, io.ErrUnexpectedEOF
			}
			if length > len(dst)-n {
				return n, ErrTooLong
			}
			n += copy(dst[n:], src[at:at+length])
			at += length
			continue
		}
		if length == 7 && at < len(src) {
			length += int(src[at])
			at++
		}
		if at == len(src) {
			return n, io.ErrUnexpectedEOF
		}
		from, end := n-(low<<8|int(src[at]))-1, n+length+2
		at++
		if from < 0 {
			return n, errors.New("it repeats bytes from before its start")
		}
		if end > len(dst) {
			return n, ErrTooLong
		}
		for n < end { // a repeat may overlap itself
			n += copy(dst[n:end], dst[from:n])
		}
	}
	return n, nil
}
