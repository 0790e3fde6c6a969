package rowcache

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createNameless has Windows delete the file with its last handle, however the process ends.
func createNameless(dir string) (*os.File, error) {
	name := filepath.Join(dir, ".scoria-rows-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
