// A unit is the channels that one load or store moves: four where WIDE is defined, and otherwise one.
//
// A Quad is 16 bytes in a buffer. Where LONG is defined it is two 64-bit integers, since a software driver
// spends one gather on each component of a load, whatever its size.

#ifdef LONG
#define Quad u64vec2
uvec4 wordsOf(Quad quad) { return uvec4(unpackUint2x32(quad.x), unpackUint2x32(quad.y)); }
Quad quadOf(uvec4 words) { return Quad(packUint2x32(words.xy), packUint2x32(words.zw)); }
#else
#define Quad uvec4
uvec4 wordsOf(Quad quad) { return quad; }
Quad quadOf(uvec4 words) { return words; }
#endif

// A thread works on a run of neighbouring units. inRun tells whether its unit i exists, when count are left
// in the head. The host keeps wide runs whole.
#ifdef WIDE
#define Unit vec4
#define StoredUnit Quad
Unit loaded(StoredUnit unit) { return uintBitsToFloat(wordsOf(unit)); }
StoredUnit stored(Unit unit) { return quadOf(floatBitsToUint(unit)); }
bool inRun(uint i, uint count) { return true; }
#else
#define Unit float
#define StoredUnit uint
Unit loaded(StoredUnit unit) { return uintBitsToFloat(unit); }
StoredUnit stored(Unit unit) { return floatBitsToUint(unit); }
bool inRun(uint i, uint count) { return i < count; }
#endif

uint clampedToRun(uint i, uint count) { return inRun(i, count) ? i : 0; }

// A CPU overlaps cache misses only among loads that follow each other closely. So its kernels prefetch, by
// reading a word of each line that they are about to use. This returns zero in a way that keeps the compiler
// from dropping those reads. size is any number under 2^31 that it cannot know.
uint zeroAfter(uint words, uint size) { return words & size >> 31; }
