//go:build !linux

package arrayfile

// installedMemory sets no limit of its own where swap grows on demand.
func installedMemory() int { return maxWholeRead }
