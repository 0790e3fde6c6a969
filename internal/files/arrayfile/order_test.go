package arrayfile

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestFrameOrder(t *testing.T) {
	for _, ordered := range []string{
		"p8.tif P9.TIFF p10.tif",
		"p-8.tif p-9.tif p-10.tif",
		"p_-10.tif p_-5.tif p_0.tif p_+5.tif p_10.tif",
		"-1.5.tif -1.tif -0.5.tif 0.tif",
		"p_0.0.tif p_0.25.tif p_0.5.tif p_0.75.tif p_1.tif",
		"p_0,25.tif p_0,5.tif p_0,75.tif",
		"p_0.000.tif p_5.294.tif p_10.588.tif p_15.883.tif",
		"s1.1.tif s1.2.tif s1.3.tif s1.4.tif s1.5.tif s1.6.tif s1.7.tif s1.8.tif s1.9.tif s1.10.tif",
		"2026-03-01_0.65um_9.tif 2026-03-01_0.65um_10.tif",
		"p_0_0.0.tif p_1_111.2.tif p_2_42.4.tif",          // the counter comes first
		"p_0.0_7.tif p_5.5_8.tif p_90.5_9.tif",            // both numbers give one order
		"t12-59-58_1.tif t12-59-58_2.tif t13-00-00_3.tif", // a clock and a counter
		"a99999999999999999999.tif a100000000000000000000.tif",
		"a.tif b.tif",
	} {
		want := strings.Fields(ordered)
		names := slices.Sorted(slices.Values(want))
		if warnings, err := orderFrames(".", names); err != nil || warnings != nil || !slices.Equal(names, want) {
			t.Errorf("got %v, %q, %v; want %v", names, warnings, err, want)
		}
	}
	warnings, _ := orderFrames(".", strings.Fields("p_-0.5.tif p_0.tif p_1.0.tif"))
	if len(warnings) != 1 || !strings.Contains(warnings[0], "from p_0.tif to p_1.0.tif") {
		t.Errorf("warned %q, want the gap named", warnings)
	}
}

func TestFrameOrderInDoubt(t *testing.T) {
	for names, want := range map[string]string{
		"scan1_0.tif scan1_1.tif scan2_0.tif scan2_1.tif": "'scan1_*.tif'",
		"p_0.0_0.tif p_111.2_1.tif p_42.4_2.tif":          "different orders",
		"p_0_2.tif p_1_0.tif p_2_1.tif":                   "different orders",
		"p_0_0.tif p_90_1.tif p_0_2.tif":                  "different orders",
		"p_0p25.tif p_0p5.tif p_1p25.tif p_1p5.tif":       "order is not clear",
		"p01.tif p1.tif":                                  "same number",
		"p-5.tif p0.tif p5.tif":                           "more than one series",
		"p_0.tif p_1.tif white_1.tif":                     "'p_*.tif'",
		"dark_1.tif p_0.tif p_1.tif":                      "'p_*.tif'",
		"p_0.tif p_1.tif p_dark_1.tif":                    "'p_[0-9]*.tif'",
		"it's[a]0.tif it's[a]1.tif x.tif":                 `'it'\''s[[]a]*.tif'`,
	} {
		_, err := orderFrames(".", strings.Fields(names))
		wantError(t, err, want)
	}
}

func TestFieldsNeedNoOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"ref0_0.tif", "ref0_1.tif", "ref1_0.tif", "ref1_1.tif"} {
		must(t, os.WriteFile(name, makeTIFF[uint8](tiffMaker{}, 1, 2, 2), 0o666))
	}
	_, err := Open(".")
	wantError(t, err, "several scans")
	a, err := OpenUnordered(".")
	if must(t, err); a.Shape()[0] != 4 {
		t.Errorf("shape %v", a.Shape())
	}
}
