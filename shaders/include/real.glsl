// The number type of a kernel that is compiled twice: NAME32.comp as it is, and NAME64.comp with FLOAT64 defined.

#ifdef FLOAT64
#define Real double
#define Real3 dvec3
const uint REAL_WORDS = 2;

double infinity() { return packDouble2x32(uvec2(0, 0x7ff00000u)); }

bool isFiniteReal(double x) { return (unpackDouble2x32(x).y & 0x7fffffffu) < 0x7ff00000u; }

// Reads one from an array of uint.
#define REAL_AT(words, at) packDouble2x32(uvec2(words[at], words[(at) + 1]))
#define STORE_REAL(words, at, value) { uvec2 parts_ = unpackDouble2x32(value); words[at] = parts_.x; words[(at) + 1] = parts_.y; }
#else
#define Real float
#define Real3 vec3
const uint REAL_WORDS = 1;

float infinity() { return uintBitsToFloat(0x7f800000u); }

bool isFiniteReal(float x) { return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u; }

#define REAL_AT(words, at) uintBitsToFloat(words[at])
#define STORE_REAL(words, at, value) { words[at] = floatBitsToUint(value); }
#endif
