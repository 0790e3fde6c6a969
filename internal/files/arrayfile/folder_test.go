package arrayfile

import (
	"os"
	"strings"
	"testing"
)

func TestFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Open(".")
	wantError(t, err, "no .tif, .tiff or .edf files")

	values := ramp[uint16](48)
	must(t, Write("p8.tif", values[:12], []int{3, 4}, CreateOptions{}))
	must(t, Write("p9.TIFF", values[12:36], []int{2, 3, 4}, CreateOptions{}))
	must(t, Write("p10.tif", values[36:], []int{3, 4}, CreateOptions{}))
	must(t, os.WriteFile("._p8.tif", nil, 0o666))
	must(t, os.WriteFile("angles.txt", nil, 0o666))
	wantArray(t, ".", values, 4, 3, 4)
	a := open(t, ".")
	if checkBoxes[float32](t, a); a.Warnings() != nil {
		t.Errorf("warned %q", a.Warnings())
	}

	must(t, Write("dark1.tif", values[:12], []int{3, 4}, CreateOptions{}))
	_, err = Open(".")
	wantError(t, err, "more than one series")
	wantArray(t, "p*", values, 4, 3, 4)
	wantArray(t, "dark*.tif", values[:12], 1, 3, 4)

	must(t, os.Rename("p10.tif", "p11.tif"))
	if warnings := open(t, "p*").Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "from p9.TIFF to p11.tif") {
		t.Errorf("warned %q, want the gap named", warnings)
	}

	must(t, Write("p8.tif", values[:12], []int{4, 3}, CreateOptions{Force: true}))
	_, err = Read[float32](a)
	wantError(t, err, "p8.tif: the file changed")
	_, err = Open("p*")
	wantError(t, err, "p9.TIFF is uint16 (3, 4), but p8.tif is uint16 (4, 3)")
}

func TestFolderOfEDF(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("scan0000.edf", edfSeries(), 0o666))
	wantArray(t, ".", ramp[float32](48), 4, 3, 4)
}
