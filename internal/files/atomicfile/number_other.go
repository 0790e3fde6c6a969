//go:build !unix

package atomicfile

import "io/fs"

// fileNumber is the same for all the names of one file. Here only os.SameFile can tell two files apart.
func fileNumber(fs.FileInfo) uint64 { return 0 }
