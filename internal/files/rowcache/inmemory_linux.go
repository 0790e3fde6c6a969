package rowcache

import "golang.org/x/sys/unix"

func inMemory(dir string) bool {
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return false
	}
	kind := uint32(system.Type)
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}
