//go:build unix

package libhdf5

import "github.com/ebitengine/purego"

// The symbols stay local, so that they cannot displace those of another libhdf5
// in a process that embeds Scoria.
func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func lookUp(handle uintptr, symbol string) (uintptr, error) { return purego.Dlsym(handle, symbol) }
