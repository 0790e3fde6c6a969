#version 450
#extension GL_GOOGLE_include_directive : require
// fourier_pair.comp with lavapipe's vector loads, for LANES columns or more, and rows that come in runs of LANES.
// A group moves a square of that side, and the last across a band some of its columns again.

#include "../include/lanes.glsl"
#include "fourier_pair.glsl"

layout(local_size_x = LANES) in;

layout(binding = 0) writeonly buffer Lines { u64vec2 linePairs[]; };
layout(binding = 1) readonly buffer Band { uint64_t band[]; };

DEFINE_RUN_LOAD(bandRun, uint64_t, band, 8)

void main() {
    uint column = min(GROUP_ID.x * LANES, columns - LANES), slice = GROUP_ID.z;
    int row = wrapped(firstRow + int(GROUP_ID.y * LANES));
    float reals[LANES], imaginaries[LANES];
    [[unroll]] for (uint i = 0; i < LANES; i++) {
        complex value = complexOf(bandRun((slice * columns + column + i) * size.y + row));
        reals[i] = value.x;
        imaginaries[i] = value.y;
    }
    transposeLanes(reals);
    transposeLanes(imaginaries);
    [[unroll]] for (uint i = 0; i < LANES; i += 2) {
        uint start = (slice * pairs + (GROUP_ID.y * LANES + i) / 2) * size.x, u = firstColumn + column;
        complex upper = complex(reals[i], imaginaries[i]), lower = timesMinusI(complex(reals[i + 1], imaginaries[i + 1]));
        complex positive = upper - lower, negative = subgroupShuffle(conjugate(upper + lower), LANES - 1 - LANE);
        STORE_COMPLEX_RUN(linePairs, (start + u) / 2, positive)
        STORE_COMPLEX_RUN(linePairs, (start + size.x - LANES - u) / 2, negative)
    }
}
