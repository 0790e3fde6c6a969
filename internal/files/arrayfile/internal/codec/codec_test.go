package codec

import (
	"bytes"
	"compress/zlib"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// zeros returns n zeros in each compression. n is 1 more than a multiple of 264.
func zeros(t *testing.T, n int) map[string][]byte {
	t.Helper()
	var deflated, streamed bytes.Buffer
	deflater := zlib.NewWriter(&deflated)
	streamer, err := zstd.NewWriter(&streamed)
	if err != nil {
		t.Fatal(err)
	}
	sized := streamer.EncodeAll(make([]byte, n), nil)
	_, deflateErr := deflater.Write(make([]byte, n))
	_, streamErr := streamer.Write(make([]byte, n))
	if err := errors.Join(deflateErr, streamErr, deflater.Close(), streamer.Close()); err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"zlib": deflated.Bytes(), "zstd": sized, "zstd of no stated size": streamed.Bytes(),
		"lzf": append([]byte{0, 0}, bytes.Repeat([]byte{7 << 5, 255, 0}, n/264)...),
	}
}

var byName = map[string]Decompressor{"zlib": Zlib, "zstd": Zstd, "zstd of no stated size": Zstd, "lzf": LZF}

func TestDecompressorsStayInTheirBuffer(t *testing.T) {
	const n = 264*2000 + 1
	for name, src := range zeros(t, n) {
		for _, room := range []int{0, 100, n - 1, n, n + 5} {
			memory := bytes.Repeat([]byte{1}, n+64)
			got, err := byName[name](memory[:room], src)
			if bytes.Contains(memory[room:], []byte{0}) {
				t.Errorf("%s wrote past %d bytes", name, room)
			}
			if room < n && !errors.Is(err, ErrTooLong) {
				t.Errorf("%s into %d bytes: got %v", name, room, err)
			}
			if room >= n && (err != nil || got != n || !bytes.Equal(memory[:n], make([]byte, n))) {
				t.Errorf("%s into %d bytes: got %d, %v", name, room, got, err)
			}
		}
		if _, err := byName[name](make([]byte, n), src[:len(src)-1]); err == nil {
			t.Errorf("%s took a stream that was cut short", name)
		}
	}
}

func TestLZFOfRandomBytes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	src, dst := make([]byte, 12), make([]byte, 40)
	for range 20000 {
		_, _ = random.Read(src)
		src[0] &= 7
		src[src[0]+2] &= 0xe0
		if n, _ := LZF(dst, src); n > len(dst) {
			t.Fatalf("%x gave %d bytes", src, n)
		}
	}
}

func TestFletcher32OfLongData(t *testing.T) {
	for _, data := range [][]byte{bytes.Repeat([]byte{0xff}, 3<<20), bytes.Repeat([]byte{0xfe, 3, 200}, 1<<20+1)} {
		var words, sums uint32
		for i := 0; i < len(data); i += 2 {
			word := uint32(data[i]) << 8
			if i+1 < len(data) {
				word |= uint32(data[i+1])
			}
			words = (words+word-1)%0xffff + 1
			sums = (sums+words-1)%0xffff + 1
		}
		if got := fletcher32(data); got != sums<<16|words {
			t.Errorf("got %#x, want %#x", got, sums<<16|words)
		}
	}
}
