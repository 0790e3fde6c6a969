package arrayfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// installedMemory returns the bytes past which Linux refuses an allocation and
// the Go runtime ends the process: memory and swap, or what ulimit -v leaves.
func installedMemory() int {
	limit := maxWholeRead
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		limit = int(info.Totalram+info.Totalswap) * int(info.Unit)
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) != nil || space.Cur > maxWholeRead {
		return limit
	}
	return min(limit, max(int(space.Cur)-mappedBytes(), 0))
}

// mappedBytes returns the address space in use, or 0 if that is not known.
func mappedBytes() int {
	sizes, _ := os.ReadFile("/proc/self/statm")
	var pages int
	_, _ = fmt.Sscan(string(sizes), &pages)
	return pages * os.Getpagesize()
}
