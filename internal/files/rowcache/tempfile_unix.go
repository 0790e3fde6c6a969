//go:build unix

package rowcache

import "os"

func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".scoria-rows-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
