// What the reductions share. The input is cut into tiles, and each gives a pair of words: its least and greatest
// element, or its sum and what rounding took from that. Reducing those pairs as elements gives the pair of the
// whole, so one kernel serves every level.

#include "../include/dispatch.glsl"
#include "bits.glsl"

const uint FLOAT = 0, INT = 1, UINT = 2;
layout(constant_id = 0) const uint TYPE = FLOAT;
layout(constant_id = 1) const bool SUM = false;
layout(constant_id = 2) const bool FINITE = false; // leaves infinities out of the extremes, as NaN always is

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint tileSize;
    uint count;
    uint tiles;
    bool last;      // there is one tile, and dst gets only the words of its pair from firstWord to lastWord
    uint firstWord;
    uint lastWord;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };

// A state is the least and greatest key, or a sum. One of floats goes on with its error, and with flags for the
// infinities that were left out of it, of which a NaN sets both.
const uint POSITIVE = 1, NEGATIVE = 2;

uvec3 emptyState() { return uvec3(SUM ? 0 : ~0u, 0, 0); }

// Keys are unsigned integers in the order of the elements.
uint keyOf(uint bits) { return TYPE == UINT ? bits : bits ^ (TYPE == FLOAT && bits >= SIGN ? ~0u : SIGN); }

uint elementOf(uint key) { return TYPE == UINT ? key : key ^ (TYPE == FLOAT && key < SIGN ? ~0u : SIGN); }

uint flagsOf(uint bits) { return isFinite(bits) ? 0 : isNaN(bits) ? POSITIVE | NEGATIVE : bits < SIGN ? POSITIVE : NEGATIVE; }

uvec3 stateOf(uint bits) {
    if (SUM) {
        return TYPE == FLOAT ? uvec3(isFinite(bits) ? bits : 0, 0, flagsOf(bits)) : uvec3(bits, 0, 0);
    }
    bool skipped = TYPE == FLOAT && (FINITE ? !isFinite(bits) : isNaN(bits));
    return uvec3(skipped ? ~0u : keyOf(bits), skipped ? 0 : keyOf(bits), 0);
}

// Knuth's two-sum: a + b as it rounds, and exactly what that loses.
vec2 twoSum(float a, float b) {
    precise float sum = a + b, fromB = sum - a, lost = (a - (sum - fromB)) + (b - fromB);
    return vec2(sum, lost);
}

uvec3 merge(uvec3 a, uvec3 b) {
    if (!SUM) {
        return uvec3(min(a.x, b.x), max(a.y, b.y), 0);
    }
    if (TYPE != FLOAT) {
        return a + b;
    }
    vec2 first = uintBitsToFloat(a.xy), second = uintBitsToFloat(b.xy), sum = twoSum(first.x, second.x);
    precise float lost = first.y + (second.y + sum.y);
    return uvec3(floatBitsToUint(vec2(sum.x, lost)), a.z | b.z);
}

uvec2 pairOf(uvec3 state) {
    if (!SUM) {
        // A tile with no number gives NaN, which the next level leaves out.
        bool none = TYPE == FLOAT && last && state.x > state.y;
        return none ? uvec2(INFINITY, SIGN | INFINITY) : uvec2(elementOf(state.x), elementOf(state.y));
    }
    if (TYPE != FLOAT) {
        return state.xy;
    }
    uvec2 rounded = floatBitsToUint(twoSum(uintBitsToFloat(state.x), uintBitsToFloat(state.y)));
    uint overflow = isFinite(state.x) ? flagsOf(rounded.x) : flagsOf(state.x);
    uint flags = state.z != 0 ? state.z : overflow;
    uint special = flags == POSITIVE ? INFINITY : flags == NEGATIVE ? SIGN | INFINITY : QUIET_NAN;
    return flags == 0 ? rounded : uvec2(special, 0);
}

void store(uint tile, uvec3 state) {
    uvec2 pair = pairOf(state);
    dst[2 * tile] = firstWord == 0 ? pair.x : pair.y;
    if (lastWord > firstWord) {
        dst[2 * tile + 1] = pair.y;
    }
}
