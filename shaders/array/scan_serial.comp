#version 450
#extension GL_GOOGLE_include_directive : require
// Prefix sums for software drivers: each thread walks a tile of its own.

#include "scan.glsl"

layout(local_size_x = 8) in;

void main() {
    uint tile = THREAD_ID.x, first = tile * tileSize;
    if ((REDUCE ? tile : first) >= dstCount) {
        return;
    }
    uint sum = hasBefore ? before[tile] : 0;
    uint end = min(first + tileSize, REDUCE ? srcCount : dstCount);
    for (uint i = first; i < end; i++) {
        uint own = term(i);
        if (!REDUCE) {
            dst[i] = result(sum, own);
        }
        sum += own;
    }
    if (REDUCE) {
        dst[tile] = sum;
    }
}
