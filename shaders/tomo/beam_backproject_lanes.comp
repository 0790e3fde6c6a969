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
layout(constant_id = 0) const int RUNS = 8; // at most LANES
layout(constant_id = 1) const bool CONE = true;
layout(constant_id = 2) const int ANGLES = 8;
layout(constant_id = 3) const int COLUMN_STEP = 112; // in packed

layout(binding = 0) readonly buffer Sums { float sums[]; };
layout(binding = 3) readonly buffer Tiles { ivec2 tiles[]; };
layout(binding = 4) writeonly buffer Results { u64vec2 results[]; };

DEFINE_RUN_LOAD(sumsFrom, float, sums, 4)

const int TILE = 8;

// packedFrom is a run load at a constant distance from a place, so that several loads share one address.
float packedFrom(int place, int distance) {
    uint first = (uint(place) & (1u << 28) - 1) + uint(distance);
    float own = packed[first];
    [[unroll]] for (uint i = 1; i < LANES; i++) {
        float other = packed[first + i];
        own = LANE == i ? other : own;
    }
    return own;
}

float between(int place, int distance, vec2 weights) {
    precise float value = fma(packedFrom(place, distance + COLUMN_STEP), weights.y, packedFrom(place, distance) * weights.x);
    return value;
}

// A Pair is the two rows that a voxel lies between. Each is halved, and counts from the bits of TO_EVEN.
struct Pair {
    int even, odd;
    float oddShare;
};

const float TO_EVEN = 2.0 * ROUNDER; // adding it leaves half of the nearest even number in the low bits

Pair pairOf(float height, float magnification) {
    precise float row = fma(height, magnification, level);
    precise float rounded = row + TO_EVEN;
    precise float past = row - (rounded - TO_EVEN);
    return Pair(floatBitsToInt(rounded), floatBitsToInt(rounded) + (floatBitsToInt(past) >> 31), abs(past));
}

float heightOf(uint slice) {
    precise float height = float(firstSlice + int(slice)) - level;
    return height;
}

void main() {
    ivec2 tile = tiles[GROUP_ID.y];
    int pixel = int(GROUP_ID.x);
    vec2 fromAxis = vec2(TILE * tile + ivec2(pixel % TILE, top + pixel / TILE)) - axisPixel;
    uint voxel = uint(((tile.y * ((size.x + TILE - 1) / TILE) + tile.x) * TILE * TILE + pixel) * RUNS) * LANES;
    int zero = bins >> 31; // which the compiler cannot see

    Shadow shadows[ANGLES];
    int columns[ANGLES], firsts[ANGLES];
    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        int angle = min(firstAngle + i, angleCount - 1);
        shadows[i] = shadowOf(fromAxis, angle);
        shadows[i].weights *= firstAngle + i < angleCount ? 1.0 : 0.0;
        columns[i] = (angle * (bins + 2 * BORDER) + shadows[i].column) * COLUMN_STEP;
        firsts[i] = pairOf(heightOf(LANE * LANES), shadows[i].magnification).odd; // where each run's loads start
    }

    precise float totals[RUNS];
    int everyTotal = 0;
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        totals[run] = sumsFrom(voxel + uint(run) * LANES);
    }
    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        vec2 weights = shadows[i].weights;
        int places = columns[i] - (firstRow >> 1) - floatBitsToInt(TO_EVEN) + firsts[i];
        [[unroll]] for (int run = 0; run < RUNS; run++) {
            if (CONE) {
                Pair pair = pairOf(heightOf(uint(run) * LANES + LANE), shadows[i].magnification);
                int place = subgroupBroadcast(subgroupShuffle(places, uint(run)), 0), first = subgroupShuffle(firsts[i], uint(run) + (LANE & uint(zero)));
                float even = subgroupShuffle(between(place, 0, weights), uint(pair.even - first));
                float odd = subgroupShuffle(between(place, COLUMN_STEP / 2, weights), uint(pair.odd - first));
                totals[run] += fma(pair.oddShare, odd - even, even);
            } else {
                totals[run] += between(columns[i], run * int(LANES), weights);
            }
        }
    }

    // Without a branch that needs every total, LLVM sinks the arithmetic to the stores, and spills all that was loaded.
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        everyTotal |= floatBitsToInt(totals[run]);
    }
    if ((subgroupBroadcast(everyTotal, 0) & zero) != 0) {
        return;
    }
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        STORE_FLOAT_RUN(results, voxel / 4 + 2 * uint(run), totals[run])
    }
}
