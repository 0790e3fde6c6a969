#version 450
#extension GL_GOOGLE_include_directive : require
// Backprojects a cone beam, or a stack of fans, on lavapipe. See beam_lanes.glsl.
//
// packed: (angles, columns, COLUMN_STEP). A cone's column has its even rows in one half, and its odd ones in the other.
//
// A group owns pixel x of its tile in RUNS * LANES slices. Its lanes are consecutive slices, which fall on one pair of
// columns. In a cone each lies between an even row and an odd one, so a register of each holds all that they need, up
// to a magnification of 1.7, and two shuffles deal them out.

#include "beam_lanes.glsl"

layout(constant_id = 0) const int RUNS = 8; // at most LANES
layout(constant_id = 1) const bool CONE = true;
layout(constant_id = 2) const int COLUMN_STEP = 112;

float between(int place, int distance, vec2 weights) {
    precise float value = fma(packedFrom(place, distance + COLUMN_STEP), weights.y, packedFrom(place, distance) * weights.x);
    return value;
}

const float TO_EVEN = 2.0 * ROUNDER; // adding it leaves half of the nearest even number in the low bits

// A Pair is the two rows that a voxel lies between. Each is halved, and counts from the bits of TO_EVEN.
struct Pair {
    int even, odd;
    float oddShare;
};

Pair pairOf(uint slice, float magnification) {
    precise float height = float(firstSlice + int(slice)) - level;
    precise float row = fma(height, magnification, level);
    precise float rounded = row + TO_EVEN;
    precise float past = row - (rounded - TO_EVEN);
    return Pair(floatBitsToInt(rounded), floatBitsToInt(rounded) + (floatBitsToInt(past) >> 31), abs(past));
}

void main() {
    // The addresses come first, so that no load waits for a division.
    Shadow shadows[ANGLES];
    int firstPairs[ANGLES]; // in each lane, that of one run
    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        shadows[i] = shadowAt(int(GROUP_ID.x), i);
        firstPairs[i] = pairOf(LANE * LANES, shadows[i].magnification).odd;
    }

    uint voxel = (uint(firstPixel()) + GROUP_ID.x) * uint(RUNS) * LANES;
    precise float totals[RUNS];
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        totals[run] = sumsFrom(voxel + uint(run) * LANES);
    }
    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        vec2 weights = shadows[i].weights;
        int column = shadows[i].column * COLUMN_STEP;
        int places = column - (firstRow >> 1) - floatBitsToInt(TO_EVEN) + firstPairs[i];
        [[unroll]] for (int run = 0; run < RUNS; run++) {
            if (CONE) {
                Pair pair = pairOf(uint(run) * LANES + LANE, shadows[i].magnification);
                int place = subgroupBroadcast(subgroupShuffle(places, uint(run)), 0);
                // An index that seems to vary keeps this in a vector register.
                int first = subgroupShuffle(firstPairs[i], uint(run) + (LANE & uint(hiddenZero())));
                float even = subgroupShuffle(between(place, 0, weights), uint(pair.even - first));
                float odd = subgroupShuffle(between(place, COLUMN_STEP / 2, weights), uint(pair.odd - first));
                totals[run] += fma(pair.oddShare, odd - even, even);
            } else {
                totals[run] += between(column, run * int(LANES), weights);
            }
        }
    }
    STORE_TOTALS(voxel, totals, RUNS)
}
