package arrayfile

import "golang.org/x/sys/unix"

// installedMemory returns the bytes of memory and swap, past which Linux
// refuses an allocation and the Go runtime ends the process.
func installedMemory() int {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return maxWholeRead
	}
	return int(info.Totalram+info.Totalswap) * int(info.Unit)
}
