package arrayfile

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatTIFFPixelsStandFor(t *testing.T) {
	const description, photometric = 270, 262
	imageJ := func(fields string) string { return "ImageJ=1.54f\n" + strings.ReplaceAll(fields, " ", "\n") }
	for name, c := range map[string]struct {
		file    []byte
		stored  Type
		want    []float64
		warning string
	}{
		"ImageJ's signed pixels": {
			makeTIFF[uint16](tiffMaker{bigEndian: true, tags: tiffTags{description: imageJ("cf=0 c0=-32768.0 c1=1.0")}}, 1, 1, 3),
			Int16, []float64{-32768, -32767, -32766}, "",
		},
		"a straight calibration": {
			makeTIFF[uint8](tiffMaker{tags: tiffTags{description: imageJ("cf=0 c0=-1024 c1=0.5")}}, 1, 1, 3),
			Float32, []float64{-1024, -1023.5, -1023}, "",
		},
		"a curved calibration": {
			makeTIFF[uint8](tiffMaker{tags: tiffTags{description: imageJ("cf=1 c0=1 c1=2 c2=3")}}, 1, 1, 3),
			Uint8, []float64{0, 1, 2}, "not a straight line",
		},
		"white is zero in 16 bits": {
			makeTIFF[uint16](tiffMaker{compression: 8, tags: tiffTags{photometric: 0}}, 1, 1, 3),
			Uint16, []float64{65535, 65534, 65533}, "65535 less",
		},
		"white is zero in 8 bits": {
			makeTIFF[uint8](tiffMaker{tags: tiffTags{photometric: 0}}, 3, 1, 1), Uint8, []float64{255, 254, 253}, "255 less",
		},
		"white is zero in 12 bits": { // the bytes 0, 1, 2 hold the pixels 0x000 and 0x102
			makeTIFF[uint8](tiffMaker{tags: tiffTags{photometric: 0, 256: 2, 258: 12}}, 1, 1, 3),
			Uint16, []float64{0xfff, 0xefd}, "4095 less",
		},
		"white is zero in floats": {
			makeTIFF[float32](tiffMaker{tags: tiffTags{photometric: 0}}, 1, 1, 3), Float32, []float64{0, 1, 2}, "as stored",
		},
		"ImageJ's inverted display": {
			makeTIFF[uint8](tiffMaker{tags: tiffTags{photometric: 0, description: imageJ("")}}, 1, 1, 3),
			Uint8, []float64{0, 1, 2}, "display only",
		},
	} {
		a := open(t, tempFile(t, c.file))
		got, err := Read[float64](a)
		if err != nil || a.Type() != c.stored || !slices.Equal(got, c.want) || a.CheckComplete() != nil {
			t.Errorf("%s: got %v %v, %v; want %v %v", name, a.Type(), got, err, c.stored, c.want)
		}
		if warnings := strings.Join(a.Warnings(), ""); (warnings == "") != (c.warning == "") || !strings.Contains(warnings, c.warning) {
			t.Errorf("%s: warned %q, want %q", name, warnings, c.warning)
		}
	}
}
