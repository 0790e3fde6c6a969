//go:build !linux

package rowcache

func newBlock(size int) []byte { return make([]byte, size) }

// inMemory is false where no usual folder is.
func inMemory(string) bool { return false }
