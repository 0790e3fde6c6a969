// Adds one level's samples to the value gradient on a processor, with neither a sort nor atomics: a group has one map
// to itself, which is one head of one batch item, and walks through that map's samples in their stored order.
//
// gradValue: (batch, pixels, heads, units). locations and weights: (rows, rowSamples). gradOutput: (rows, units).
// A thread along x for each unit, and a group along y for each map.

#include "../include/dispatch.glsl"
#include "locate.glsl"
#include "unit.glsl"

layout(local_size_x = 8) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint heads;
    uint itemRows;   // rows in one batch item
    uint pixels;     // bound pixels in one batch item
    uint units;      // in one head of one pixel
    uint rowSamples; // L·P
    uint points;
    uint firstSample; // of this level in a row
    uint fromQuery;
    uint toQuery;
    Level level;
};

layout(binding = 0) buffer GradValue { StoredUnit gradValue[]; };
layout(binding = 1) readonly buffer Locations { Real2 locations[]; };
layout(binding = 2) readonly buffer Weights { Real weights[]; };
layout(binding = 3) readonly buffer GradOutput { StoredUnit gradOutput[]; };

void main() {
    uint unit = THREAD_ID.x, item = GROUP_ID.y / heads, head = GROUP_ID.y - item * heads;
    if (unit >= units) return;
    uint origin = (item * pixels * heads + head) * units + unit;
    for (uint query = fromQuery; query < toQuery; query++) {
        uint row = item * itemRows + query * heads + head, first = row * rowSamples + firstSample;
        Unit gradient = loaded(gradOutput[row * units + unit]);
        for (uint s = first; s < first + points; s++) {
            ivec2 cell;
            Real2 fraction;
            uvec4 corners = locate(locations[s], level, cell, fraction) ? cornersOf(cell, level, pixels) : uvec4(ABSENT);
            Real4 factors = weights[s] * bilinear(fraction);
            uvec4 at = origin + mix(corners, uvec4(0), equal(corners, uvec4(ABSENT))) * (heads * units);
            // All four loads come first, so that their cache misses overlap.
            Unit sums[4];
            [[unroll]] for (int c = 0; c < 4; c++) sums[c] = loaded(gradValue[at[c]]) + factors[c] * gradient;
            [[unroll]] for (int c = 0; c < 4; c++) {
                if (corners[c] != ABSENT) gradValue[at[c]] = stored(sums[c]);
            }
        }
    }
}
