//go:build unix

package atomicfile

import (
	"io/fs"
	"syscall"
)

// fileNumber is the same for all the names of one file, and seldom for two files.
func fileNumber(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
