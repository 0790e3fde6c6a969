package rowcache

import "golang.org/x/sys/unix"

// newBlock asks for huge pages. Touching small ones for the first time costs a quarter as much as inflating into them.
func newBlock(size int) []byte {
	const hugePageBytes = 2 << 20
	block := make([]byte, size)
	if size >= 2*hugePageBytes {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // it is only advice
	}
	return block
}

func inMemory(dir string) bool {
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return false
	}
	kind := uint32(system.Type)
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}
