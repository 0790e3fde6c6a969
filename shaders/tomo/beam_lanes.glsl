// What the kernels that backproject fan and cone beams with vector loads share. They have no loop, so a dispatch
// adds only ANGLES angles, from firstAngle on. A group is one subgroup.
//
// sums:  a band of pixels as beam_sums_lanes.comp lays them out, added to. It is bound twice, to be read and written.
// tiles: the column and row of each tile that meets the circle. A group's y is one of them.

#include "../include/lanes.glsl"
#include "beam.glsl"
#include "beam_tile.glsl"

layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Sums { float sums[]; };
layout(binding = 3) readonly buffer Tiles { ivec2 tiles[]; };
layout(binding = 4) writeonly buffer Results { u64vec2 results[]; };

const int ANGLES = 8;

DEFINE_RUN_LOAD(sumsFrom, float, sums, 4)

// packedFrom is a run load at a constant distance from a place, so that several loads share one address.
float packedFrom(int place, int distance) {
    uint first = (uint(place) & (1u << 28) - 1) + uint(distance);
    RETURN_DEALT(float, packed, first, 1)
}

// firstPixel is the number of the tile's first among the band's sums.
int firstPixel() {
    ivec2 tile = tiles[GROUP_ID.y];
    return (tile.y * ((size.x + TILE - 1) / TILE) + tile.x) * TILE * TILE;
}

// shadowAt takes one of the tile's pixels and one of the dispatch's angles. Its column counts on through the angles.
Shadow shadowAt(int pixel, int i) {
    int angle = min(firstAngle + i, angleCount - 1);
    Shadow shadow = shadowOf(vec2(TILE * tiles[GROUP_ID.y] + placeInTile(pixel) + ivec2(0, top)) - axisPixel, angle);
    shadow.weights *= firstAngle + i < angleCount ? 1.0 : 0.0;
    shadow.column += angle * (bins + 2 * BORDER);
    return shadow;
}

// The compiler cannot see that this is 0.
int hiddenZero() {
    return bins >> 31;
}

// Stores count runs of totals. Without a branch that needs them all, LLVM sinks the arithmetic to the stores,
// and spills everything that was loaded.
#define STORE_TOTALS(first, totals, count) { \
    int every_ = 0; \
    [[unroll]] for (int run = 0; run < count; run++) { \
        every_ |= floatBitsToInt(totals[run]); \
    } \
    if ((subgroupBroadcast(every_, 0) & hiddenZero()) != 0) { \
        return; \
    } \
    [[unroll]] for (int run = 0; run < count; run++) { \
        STORE_FLOAT_RUN(results, (first) / 4 + 2 * uint(run), totals[run]) \
    } \
}
