// Reads the value tensor, at binding 0, in any storage type and with no 16-bit feature. FLOAT64 ignores STORAGE.

#include "unit.glsl"

const uint FLOAT32 = 0, FLOAT16 = 1, BFLOAT16 = 2;

layout(constant_id = 0) const uint STORAGE = FLOAT32;
// The neighbouring units that a thread reads at once. Even for wide 16-bit values, where a load holds two.
layout(constant_id = 1) const uint RUN = 1;
// Whether to go about things as suits a CPU's cache.
layout(constant_id = 2) const bool CPU = false;

// What the last readValue gave.
Unit run[RUN];

vec2 unpackPair(uint word) {
    return STORAGE == FLOAT16 ? unpackHalf2x16(word) : uintBitsToFloat(uvec2(word << 16, word & 0xffff0000u));
}

#ifdef WIDE

layout(binding = 0) readonly buffer Value { Quad value[]; };

// Reads the units from first on into run. Only those that are inRun(i, count) exist.
void readValue(uint first, uint count) {
    if (STORAGE == FLOAT32) {
        [[unroll]] for (uint i = 0; i < RUN; i++) run[i] = loaded(value[first + i]);
    } else {
        [[unroll]] for (uint i = 0; i < RUN / 2; i++) {
            uvec4 words = wordsOf(value[first / 2 + i]);
            run[2 * i] = vec4(unpackPair(words.x), unpackPair(words.y));
            run[2 * i + 1] = vec4(unpackPair(words.z), unpackPair(words.w));
        }
    }
}

// Prefetches the first of count units at each corner, up to two cache lines, and returns zero.
uint prefetchValue(uvec4 corners, uint count) {
    const uint PER_QUAD = STORAGE == FLOAT32 ? 1 : 2, LINE = 4;
    uint words = 0;
    [[unroll]] for (int c = 0; c < 4; c++) words |= wordsOf(value[corners[c] / PER_QUAD]).x;
    if (count > LINE * PER_QUAD) {
        [[unroll]] for (int c = 0; c < 4; c++) words |= wordsOf(value[corners[c] / PER_QUAD + LINE]).x;
    }
    return zeroAfter(words, units);
}

#elif defined(FLOAT64)

layout(binding = 0) readonly buffer Value { double value[]; };

uint prefetchValue(uvec4 corners, uint count) { return 0; }

void readValue(uint first, uint count) {
    [[unroll]] for (uint i = 0; i < RUN; i++) run[i] = value[first + clampedToRun(i, count)];
}

#else

layout(binding = 0) readonly buffer Value { uint value[]; };

uint prefetchValue(uvec4 corners, uint count) { return 0; }

void readValue(uint first, uint count) {
    [[unroll]] for (uint i = 0; i < RUN; i++) {
        uint at = first + clampedToRun(i, count);
        if (STORAGE == FLOAT32) {
            run[i] = uintBitsToFloat(value[at]);
        } else {
            run[i] = unpackPair(value[at / 2] >> (at % 2 * 16)).x;
        }
    }
}

#endif
