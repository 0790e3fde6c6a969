package arrayfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func tempFile(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "array")
	must(t, os.WriteFile(path, content, 0o666))
	return path
}

func open(t testing.TB, path string) *Array {
	t.Helper()
	a, err := Open(path)
	must(t, err)
	t.Cleanup(func() { a.Close() })
	return a
}

func wantArray[T Number](t testing.TB, path string, want []T, wantShape ...int) {
	t.Helper()
	got, shape, err := ReadFile[T](path)
	if err != nil || !slices.Equal(shape, wantShape) || !slices.Equal(got, want) {
		t.Errorf("got %v %v, %v; want %v %v", shape, got[:min(len(got), 40)], err, wantShape, want[:min(len(want), 40)])
	}
}

// ramp returns 0, 1, ... n-1.
func ramp[T uint8 | uint16 | int32 | float32 | float64](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(i)
	}
	return values
}
