package arrayfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

// edfFrame writes a frame of 3 by 4 uint16, unless entries say otherwise.
func edfFrame(entries string, data []byte) []byte {
	header := fmt.Sprintf("{\nTitle = a {b} c ;\nByteOrder = LowByteFirst ;\nDataType = UnsignedShort ;\nDim_1 = 4 ;\nDim_2 = 3 ;\nSize = %d ;\n%s\n", len(data), entries)
	return append(fmt.Appendf(nil, "%-254s}\n", header), data...)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		panic("cannot gzip")
	}
	return out.Bytes()
}

// edfSeries has four frames, each stored in another way.
func edfSeries() []byte {
	values := ramp[uint16](48)
	return slices.Concat(
		edfFrame("Compression = GzipCompression ;", gzipped(encode(binary.LittleEndian, values[:12]))),
		edfFrame("BYTEORDER = HighByteFirst ;", encode(binary.BigEndian, values[12:24])),
		edfFrame("Compression = None ;", append(encode(binary.LittleEndian, values[24:36]), "padding"...)),
		edfFrame("Compression = ZCompression ;", deflate(encode(binary.LittleEndian, values[36:]))),
		[]byte("\n\x00"),
	)
}

func TestEDF(t *testing.T) {
	a := open(t, tempFile(t, edfSeries()))
	if !slices.Equal(a.Shape(), []int{4, 3, 4}) || !slices.Equal(a.Chunk(), []int{1, 3, 4}) {
		t.Errorf("shape %v, chunk %v", a.Shape(), a.Chunk())
	}
	checkBoxes[float32](t, a)

	floats := encode(binary.LittleEndian, ramp[float32](24))
	wantArray(t, tempFile(t, edfFrame("DataType = FloatValue ; Dim_3 = 2 ;", floats)), ramp[float32](24), 2, 3, 4)
	wantArray(t, tempFile(t, edfFrame("DataType = SignedLong ;", make([]byte, 96))), make([]int64, 12), 3, 4)
	general := "\n{\r\nEDF_DataFormatVersion = 2.40 ;\r\nByteOrder = LowByteFirst ;\r\nDataType = FloatValue ;\r\n}\n" +
		"\n{\r\nEDF_DataBlockID = 1.Image.Psd ;\r\nDim_1 = 24 ;\r\n}\r\n"
	wantArray(t, tempFile(t, append([]byte(general), floats...)), ramp[float32](24), 24)
}

func TestEDFRefusals(t *testing.T) {
	data := make([]byte, 24)
	for want, file := range map[string][]byte{
		"expected 24 bytes of data at offset 256, found 23": edfFrame("", data)[:279],
		"has no end":                    edfFrame("", data)[:100],
		`Dim_2 = "-3"`:                  edfFrame("Dim_2 = -3 ;", data),
		`DataType = "Text"`:             edfFrame("DataType = Text ;", data),
		`ByteOrder = ""`:                edfFrame("ByteOrder = ;", data),
		`compression "Pack"`:            edfFrame("Compression = Pack ;", data),
		"too small for the 48 bytes":    edfFrame("Dim_1 = 8 ;", data),
		"too small for the 6000000":     edfFrame("Dim_1 = 1000000 ; Compression = Z ;", data),
		"another file":                  edfFrame("EDF_BinaryFileName = a.raw ;", nil),
		"frame 2: it is uint16 (3, 2),": append(edfFrame("", data), edfFrame("Dim_1 = 2 ;", data)...),
	} {
		_, err := Open(tempFile(t, file))
		wantError(t, err, want)
	}
}
