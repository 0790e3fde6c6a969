//go:build !linux

package rowcache

// inMemory is false where no usual folder is.
func inMemory(string) bool { return false }
