// Lists a level's samples in sorted order, each as a record of (fraction, weight) and its row.
//
// locations and weights: (rows, rowSamples). order and records: (count). A group for each
// EACH * 128 records. A thread loads all its samples before it uses any, so that the cache misses overlap.

#include "sorted.glsl"
#include "unit.glsl"

layout(local_size_x = 128) in;

const uint EACH = 4;

layout(binding = 0) writeonly buffer Records { Quad records[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Locations { Real2 locations[]; };
layout(binding = 3) readonly buffer Weights { Real weights[]; };

void main() {
    uint first = GROUP_ID.x * EACH * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    uint rows[EACH], places[EACH];
    [[unroll]] for (uint k = 0; k < EACH; k++) {
        uint number = order[min(first + k * gl_WorkGroupSize.x, count - 1)];
        rows[k] = number / points;
        places[k] = placeOf(rows[k], number - rows[k] * points);
    }
    Real3 samples[EACH];
    [[unroll]] for (uint k = 0; k < EACH; k++) samples[k] = Real3(locations[places[k]], weights[places[k]]);
    [[unroll]] for (uint k = 0; k < EACH; k++) {
        ivec2 cell;
        Real2 fraction;
        locate(samples[k].xy, level, cell, fraction);
        uint i = first + k * gl_WorkGroupSize.x;
        if (i < count) records[i] = recordOf(Real3(fraction, samples[k].z), rows[k]);
    }
}
