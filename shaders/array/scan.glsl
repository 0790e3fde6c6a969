// The arguments of both scans. The input is cut into tiles, and a kernel has two uses. With REDUCE it writes
// each tile's sum to dst. Without, it writes the exclusive prefix sums, starting each tile from `before`.
// src and dst may be one buffer.

#include "../include/dispatch.glsl"

layout(constant_id = 0) const bool REDUCE = false;
// Counts nonzero elements, and writes twice the count plus one where the element itself is nonzero.
layout(constant_id = 1) const bool RANK = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint tileSize;
    uint srcCount;
    uint dstCount;
    bool hasBefore;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };
layout(binding = 2) readonly buffer Before { uint before[]; };

uint term(uint i) {
    uint value = i < srcCount ? src[i] : 0;
    return RANK ? min(value, 1) : value;
}

uint result(uint sum, uint own) { return RANK ? 2 * sum + own : sum; }
