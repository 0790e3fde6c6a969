// What the cache's kernels share. A 64-bit number is a uvec2, low word first, so none of them needs int64.

#include "../include/dispatch.glsl"

// An edge's address is its place among the fetched edges, or STORED plus its place in the cache.
const uint STORED = 0x80000000u;

// Reads element i of a buffer of int32 or int64. An int32 is sign-extended.
#define INTEGER(words, wide, i) \
    ((wide) ? uvec2(words[2 * (i)], words[2 * (i) + 1]) : uvec2(words[i], uint(int(words[i]) >> 31)))

bool negative(uvec2 number) { return int(number.y) < 0; }
