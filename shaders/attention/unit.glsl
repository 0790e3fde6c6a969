// A unit is the channels that one load or store moves: four where WIDE is defined, and otherwise one.
//
// A Quad is four Reals in a buffer. Where LONG is defined it is two 64-bit integers, since a software driver
// spends one gather on each component of a load, whatever its size. FLOAT64 goes with neither WIDE nor LONG.
//
// A record is a Quad of three Reals and a row's number.

#ifdef FLOAT64
#define Quad dvec4
Real4 realsOf(Quad quad) { return quad; }
Quad quadOf(Real4 reals) { return reals; }
Quad recordOf(Real3 reals, uint row) { return Quad(reals, row); }
uint rowOf(Quad record) { return uint(record.w); }
#else
#ifdef LONG
#define Quad u64vec2
uvec4 wordsOf(Quad quad) { return uvec4(unpackUint2x32(quad.x), unpackUint2x32(quad.y)); }
Quad quadOfWords(uvec4 words) { return Quad(packUint2x32(words.xy), packUint2x32(words.zw)); }
#else
#define Quad uvec4
uvec4 wordsOf(Quad quad) { return quad; }
Quad quadOfWords(uvec4 words) { return words; }
#endif
Real4 realsOf(Quad quad) { return uintBitsToFloat(wordsOf(quad)); }
Quad quadOf(Real4 reals) { return quadOfWords(floatBitsToUint(reals)); }
Quad recordOf(Real3 reals, uint row) { return quadOfWords(uvec4(floatBitsToUint(reals), row)); }
uint rowOf(Quad record) { return wordsOf(record).w; }
#endif

// A thread works on a run of neighbouring units. inRun tells whether its unit i exists, when count are left
// in the head. The host keeps wide runs whole.
#ifdef WIDE
#define Unit vec4
#define StoredUnit Quad
Unit loaded(StoredUnit unit) { return realsOf(unit); }
StoredUnit stored(Unit unit) { return quadOf(unit); }
uint firstWord(StoredUnit unit) { return wordsOf(unit).x; }
bool inRun(uint i, uint count) { return true; }
#elif defined(FLOAT64)
#define Unit double
#define StoredUnit double
Unit loaded(StoredUnit unit) { return unit; }
StoredUnit stored(Unit unit) { return unit; }
uint firstWord(StoredUnit unit) { return unpackDouble2x32(unit).x; }
bool inRun(uint i, uint count) { return i < count; }
#else
#define Unit float
#define StoredUnit uint
Unit loaded(StoredUnit unit) { return uintBitsToFloat(unit); }
StoredUnit stored(Unit unit) { return floatBitsToUint(unit); }
uint firstWord(StoredUnit unit) { return unit; }
bool inRun(uint i, uint count) { return i < count; }
#endif

uint clampedToRun(uint i, uint count) { return inRun(i, count) ? i : 0; }

// A CPU overlaps cache misses only among loads that follow each other closely. So its kernels prefetch, by
// reading a word of each line that they are about to use. This returns zero in a way that keeps the compiler
// from dropping those reads. size is any number under 2^31 that it cannot know.
uint zeroAfter(uint words, uint size) { return words & size >> 31; }
