package rowcache

import (
	"runtime"

	"github.com/scoria/scoria/internal/files/parallel"
)

// A Ring holds the latest of some numbered rows of one size. Putting a row replaces the one that is the ring's length
// before it. It is not safe for concurrent use.
type Ring struct {
	rows     [][]byte // each made when it is first put, unless there is a file
	rowBytes int
	file     *tempFile
}

// NewRing holds so many rows in memory or, if dir is not empty, in a temporary file there.
func NewRing(rows, rowBytes int, dir string) *Ring {
	r := &Ring{rows: make([][]byte, rows), rowBytes: rowBytes}
	if dir != "" {
		r.file = &tempFile{dir: dir}
	}
	return r
}

// RowBytes returns the size of a row.
func (r *Ring) RowBytes() int { return r.rowBytes }

// Put keeps a copy of a row.
func (r *Ring) Put(row int, data []byte) error {
	place := row % len(r.rows)
	if r.file != nil {
		return r.file.write(data, int64(place)*int64(r.rowBytes))
	}
	r.rows[place] = append(r.rows[place][:0], data...)
	return nil
}

// Gather fills dst with an equal part of each of count rows from first on. The parts start offset bytes into them.
func (r *Ring) Gather(dst []byte, first, count, offset int) error {
	size := len(dst) / count
	return parallel.Each(count, runtime.GOMAXPROCS(0), func(_, i int) error {
		part, place := dst[i*size:][:size], (first+i)%len(r.rows)
		if r.file != nil {
			return r.file.read(part, int64(place)*int64(r.rowBytes)+int64(offset))
		}
		copy(part, r.rows[place][offset:])
		return nil
	})
}

// FileBytes returns how many bytes have been written to the file.
func (r *Ring) FileBytes() int {
	if r.file == nil {
		return 0
	}
	return int(r.file.written.Load())
}

// Close removes the file.
func (r *Ring) Close() {
	if r.file != nil {
		r.file.close()
	}
}
