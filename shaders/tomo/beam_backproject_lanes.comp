#version 450
#extension GL_GOOGLE_include_directive : require
// Backprojects a fan or cone beam on lavapipe, with vector loads and so with no loop. See beam.glsl.
//
// sums:   a band of pixels as beam_sums_lanes.comp lays them out, added to. It is bound twice, to be read and written.
// packed: (angles, columns, rows). A cone beam's column has its even rows, and then its odd ones.
// tiles:  the tiles that meet the circle.
//
// A group is one subgroup. It owns pixel x of tile y in RUNS * LANES slices, and adds up to ANGLES angles to them.
// Its lanes are consecutive slices, which fall on one pair of columns. Each lies between an even row and an odd one,
// so a register of each holds all that they need, up to a magnification of 1.7, and two shuffles deal them out.

#include "../include/lanes.glsl"
#include "beam.glsl"

layout(local_size_x = 8) in;
layout(constant_id = 0) const int RUNS = 4;
layout(constant_id = 1) const bool CONE = true;
layout(constant_id = 2) const int ANGLES = 16;

layout(binding = 0) readonly buffer Sums { float sums[]; };
layout(binding = 3) readonly buffer Tiles { ivec2 tiles[]; };
layout(binding = 4) writeonly buffer Results { u64vec2 results[]; };

DEFINE_RUN_LOAD(sumsFrom, float, sums, 4)
DEFINE_RUN_LOAD(packedFrom, float, packed, 4)

const int TILE = 8;

float between(int at, vec2 weights) {
    precise float value = fma(packedFrom(uint(at + packedRows)), weights.y, packedFrom(uint(at)) * weights.x);
    return value;
}

// column is where row 0 would be in the first of the two columns.
float coneValue(int column, Shadow shadow, float z) {
    precise float pair = fma(z, 0.5 * shadow.magnification, 0.5 * level); // half of the row
    precise float rounded = pair + ROUNDER;
    precise float past = pair - (rounded - ROUNDER);
    int even = floatBitsToInt(rounded), odd = even + (floatBitsToInt(past) >> 31);
    int first = subgroupBroadcast(odd, 0), at = column + (first - floatBitsToInt(ROUNDER));
    float evenValue = subgroupShuffle(between(at, shadow.weights), uint(even - first));
    float oddValue = subgroupShuffle(between(at + packedRows / 2, shadow.weights), uint(odd - first));
    precise float value = fma(2.0 * abs(past), oddValue - evenValue, evenValue);
    return value;
}

void main() {
    ivec2 tile = tiles[GROUP_ID.y];
    int place = int(GROUP_ID.x);
    vec2 fromAxis = vec2(TILE * tile + ivec2(place % TILE, top + place / TILE)) - axisPixel;
    uint voxel = uint(((tile.y * ((size.x + TILE - 1) / TILE) + tile.x) * TILE * TILE + place) * RUNS) * LANES;

    precise float totals[RUNS], heights[RUNS];
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        totals[run] = sumsFrom(voxel + uint(run) * LANES);
        heights[run] = float(firstSlice + run * int(LANES) + int(LANE)) - level;
    }

    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        int angle = min(firstAngle + i, angleCount - 1);
        Shadow shadow = shadowOf(fromAxis, angle);
        shadow.weights *= firstAngle + i < angleCount ? 1.0 : 0.0;
        int column = (angle * (bins + 2 * BORDER) + shadow.column) * packedRows;
        [[unroll]] for (int run = 0; run < RUNS; run++) {
            if (CONE) {
                totals[run] += coneValue(column - (firstRow >> 1), shadow, heights[run]);
            } else {
                totals[run] += between(column + run * int(LANES), shadow.weights);
            }
        }
    }

    [[unroll]] for (int run = 0; run < RUNS; run++) {
        STORE_FLOAT_RUN(results, voxel / 4 + 2 * uint(run), totals[run])
    }
}
