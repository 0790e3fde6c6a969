package libhdf5

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// libraryVariable names the environment variable that picks the library's file.
const libraryVariable = "SCORIA_HDF5_LIBRARY"

// ErrUnavailable is matched by the error for a missing or unusable libhdf5.
var ErrUnavailable = errors.New("HDF5 files need the libhdf5 library, version 1.10 or later")

var library = sync.OnceValues(func() (uintptr, error) {
	if name := os.Getenv(libraryVariable); name != "" {
		return load([]string{name})
	}
	return load(usualNames())
})

// load returns the first of the libraries that opens and is recent enough.
func load(names []string) (uintptr, error) {
	var cause error
	for _, name := range names {
		handle, err := openLibrary(name)
		if err == nil {
			// 1.10 brought virtual datasets, and made identifiers 64 bits wide.
			if _, err = lookUp(handle, "H5Pset_virtual"); err == nil {
				skipExitHandler(handle)
				return handle, nil
			}
		}
		cause = err
	}
	if len(names) == 1 {
		return 0, fmt.Errorf("%w, but %s did not load (%w); %s", ErrUnavailable, names[0], cause, advice())
	}
	return 0, fmt.Errorf("%w, which was not found; %s", ErrUnavailable, advice())
}

// skipExitHandler stops the library from closing files when the process exits.
// Scopes have closed them, and one that failed to close, as on a full disk,
// would crash the second attempt.
func skipExitHandler(handle uintptr) {
	if function, err := lookUp(handle, "H5dont_atexit"); err == nil {
		purego.SyscallN(function)
	}
}

func advice() string {
	install := "install it (Debian 12 and Ubuntu 22.04: apt install libhdf5-103-1; any Debian or Ubuntu: apt install libhdf5-dev; Fedora: dnf install hdf5)"
	switch runtime.GOOS {
	case "darwin":
		install = "run brew install hdf5"
	case "windows":
		install = "install HDF5 and add the folder of hdf5.dll to PATH"
	}
	return install + ", or set " + libraryVariable + " to its file"
}

func usualNames() []string {
	var names []string
	plain := "libhdf5.so"
	switch runtime.GOOS {
	case "windows":
		return []string{"hdf5.dll"}
	case "darwin":
		plain = "libhdf5.dylib" // by full path only, since dyld looks for a bare name in the working directory too
		names = []string{"/opt/homebrew/lib/" + plain, "/usr/local/lib/" + plain, "/opt/local/lib/" + plain}
	default:
		// The sonames of 2.0, 1.14, 1.12 and the 1.10 series; Debian adds "_serial".
		for _, version := range []string{".320", ".310", ".200", ".103", ".102", ".101", ".100", ""} {
			names = append(names, "libhdf5_serial.so"+version, plain+version)
		}
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		names = append(names, filepath.Join(prefix, "lib", plain))
	}
	return names
}
