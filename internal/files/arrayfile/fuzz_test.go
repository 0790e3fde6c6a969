package arrayfile

import (
	"bytes"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/edf"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/npy"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/tiff"
)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// fuzzReader checks that no file makes a reader panic or claim more than it can
// hold, and that a box agrees with the whole array.
func fuzzReader(f *testing.F, open func(storage.File, int64) (storage.Source, error), maxExpansion int, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		source, err := open(memoryFile{bytes.NewReader(file)}, int64(len(file)))
		if err != nil {
			return
		}
		a := &Array{name: "fuzz", source: source, layout: source.Layout()}
		if size := a.Len() * a.Type().Size(); size > maxExpansion*len(file) {
			t.Fatalf("%d bytes claim to hold %d", len(file), size)
		}
		whole, err := ReadRaw(a)
		if err != nil || a.Len() == 0 {
			return
		}
		start, count := a.Shape(), slices.Repeat([]int{1}, len(a.Shape()))
		for axis := range start {
			start[axis]--
		}
		last := make([]byte, a.Type().Size())
		if err := source.ReadBox(last, storage.Box{Start: a.flip(start), Count: count}); err != nil || !bytes.HasSuffix(whole, last) {
			t.Fatalf("the last element alone is %x, %v; in the whole it is %x", last, err, whole[len(whole)-len(last):])
		}
		if converted, err := Read[complex128](a); err != nil || len(converted) != a.Len() {
			t.Fatalf("converting gave %d of %d elements, %v", len(converted), a.Len(), err)
		}
	})
}

func FuzzNPY(f *testing.F) {
	fuzzReader(f, npy.Open, 1,
		npyFile(">f2", true, []int{2, 3, 2}, ramp[uint8](24)),
		npyFile("<c8", false, nil, ramp[uint8](8)),
		npyFile("<f16", true, []int{2, 1}, make([]byte, 32)),
		npyWithHeader(3, `{"shape":(0,2L),"fortran_order":True,"descr":"|b1"}`, nil),
	)
}

func FuzzTIFF(f *testing.F) {
	fuzzReader(f, tiff.Open, 1<<16,
		makeTIFF[uint16](tiffMaker{rows: 2}, 2, 3, 2),
		makeTIFF[uint8](tiffMaker{rows: 2, tileWidth: 2, bigEndian: true}, 1, 3, 3),
		makeTIFF[int32](tiffMaker{compression: 5, predictor: 2, big: true}, 1, 2, 3),
		makeTIFF[float32](tiffMaker{compression: 8, predictor: 3, rows: 2, tileWidth: 2}, 1, 2, 3),
		makeTIFF[float64](tiffMaker{compression: 32773, predictor: 2, bigEndian: true}, 1, 2, 2),
		makeTIFF[uint8](tiffMaker{tags: tiffTags{257: 1, 270: "ImageJ=1\nimages=4\nslices=2\nframes=2"}}, 1, 4, 2),
		makeTIFF[uint8](tiffMaker{tags: tiffTags{270: `{"shape":[2,1,2,2],"truncated":true}`}}, 2, 2, 2),
	)
}

func FuzzEDF(f *testing.F) {
	fuzzReader(f, edf.Open, storage.MaxDeflateExpansion,
		edfSeries(),
		[]byte("{DataType=SignedLong;ByteOrder=HighByteFirst;Dim_1=1;Dim_2=1;Size=8;}\n12345678"),
		[]byte("{EDF_DataFormatVersion=2;DataType=Signed8;}\n{Dim_1=2;}\nab{Dim_1=2;}\ncd"),
	)
}
