// Package tiff reads and writes greyscale TIFF and BigTIFF images and stacks.
package tiff

// The tags in use.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagDescription     = 270
	tagStripOffsets    = 273
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagResolutionUnit  = 296
	tagPredictor       = 317
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
	tagSampleFormat    = 339
	tagImageDepth      = 32997
)

// The field types in use.
const (
	typeByte     = 1
	typeASCII    = 2
	typeShort    = 3
	typeLong     = 4
	typeRational = 5
	typeLong8    = 16
)

// Bits of tagSubfileType.
const (
	subfileThumbnail = 1
	subfileMask      = 4
)

// Values of tagCompression.
const (
	compressionNone       = 1
	compressionLZW        = 5
	compressionDeflate    = 8
	compressionPackBits   = 32773
	compressionOldDeflate = 32946
	compressionZstd       = 50000
	compressionOldZstd    = 34926
)

// Values of tagPhotometric.
const (
	whiteIsZero = 0
	blackIsZero = 1
	palette     = 3
)

// Values of tagPredictor.
const (
	predictorNone       = 1
	predictorHorizontal = 2
	predictorFloat      = 3
)

// Values of tagSampleFormat.
const (
	sampleUnsigned  = 1
	sampleSigned    = 2
	sampleFloat     = 3
	sampleUndefined = 4
)
