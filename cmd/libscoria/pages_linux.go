//go:build cgo

package main

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages serves an output, whose pages are often new. Touching small ones for the first time can take
// longer than the op.
func adviseHugePages(data []byte) {
	const leastBytes = 4 << 20
	if len(data) < leastBytes {
		return
	}
	page := os.Getpagesize()
	whole := data[-int(uintptr(unsafe.Pointer(&data[0])))&(page-1):]
	_ = unix.Madvise(whole[:len(whole)/page*page], unix.MADV_HUGEPAGE) // it is only advice
}
