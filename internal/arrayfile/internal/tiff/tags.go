// Package tiff reads and writes greyscale TIFF and BigTIFF images and stacks.
package tiff

// The tags in use, from TIFF 6.0.
const (
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagDescription     = 270
	tagStripOffsets    = 273
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagSampleFormat    = 339
)

// The field types in use.
const (
	typeASCII = 2
	typeShort = 3
	typeLong  = 4
	typeLong8 = 16
)

// Values of tagSampleFormat.
const (
	sampleUnsigned = 1
	sampleSigned   = 2
	sampleFloat    = 3
)

const (
	compressionNone = 1
	blackIsZero     = 1
)
