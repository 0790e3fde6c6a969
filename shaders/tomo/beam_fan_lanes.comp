#version 450
#extension GL_GOOGLE_include_directive : require
// Backprojects one slice of a fan beam on lavapipe. See beam_lanes.glsl.
//
// packed: (angles, columns), with room for a load past the end.
//
// A group owns a tile, and its lanes are the pixels of a patch. Those fall within LANES columns, so one load has the
// left neighbours of them all, and another the right.

#include "beam_lanes.glsl"

const int PATCHES = TILE * TILE / int(LANES);

void main() {
    uint first = uint(firstPixel());
    precise float totals[PATCHES];
    [[unroll]] for (int run = 0; run < PATCHES; run++) {
        totals[run] = sumsFrom(first + uint(run) * LANES);
    }
    [[unroll]] for (int i = 0; i < ANGLES; i++) {
        // Each step is taken for all the patches, so that the processor has other work while one waits.
        Shadow shadows[PATCHES];
        int leasts[PATCHES];
        [[unroll]] for (int run = 0; run < PATCHES; run++) {
            shadows[run] = shadowAt(run * int(LANES) + int(LANE), i);
        }
        [[unroll]] for (int run = 0; run < PATCHES; run++) {
            int least = min(shadows[run].column, subgroupShuffleXor(shadows[run].column, 1));
            least = min(least, subgroupShuffleXor(least, 2));
            leasts[run] = min(least, subgroupShuffleXor(least, 4));
        }
        [[unroll]] for (int run = 0; run < PATCHES; run++) {
            Shadow shadow = shadows[run];
            int least = leasts[run], place = subgroupBroadcast(least, 0);
            float left = subgroupShuffle(packedFrom(place, 0), uint(shadow.column - least));
            // Loads that are seen to overlap share their elements, and are then made one element at a time.
            float right = subgroupShuffle(packedFrom(place + (1 + hiddenZero()), 0), uint(shadow.column - least));
            totals[run] += fma(right, shadow.weights.y, left * shadow.weights.x);
        }
    }
    STORE_TOTALS(first, totals, PATCHES)
}
