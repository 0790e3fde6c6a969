// Deformable attention, forward: one pass of it, as in pass.glsl.
//
// value: (batch, pixels, heads, units). locations and weights: (rows, rowSamples). result: (rows, units).
// A team of threads along x for each row. Each thread sums RUN units in registers, and y steps through the
// channels when there are more than a team covers. On a GPU a team's loads make whole cache lines; on a
// CPU a team of one has a long run.

#include "pass.glsl"
#include "value.glsl"

layout(constant_id = 3) const uint TEAM = 1;

layout(binding = 1) readonly buffer Locations { Real2 locations[]; };
layout(binding = 2) readonly buffer Weights { Real weights[]; };
layout(binding = 3) buffer Result { StoredUnit result[]; };

uint firstUnit, prefetched = 0;
Unit sums[RUN];

void visit(uvec4 corners, Real4 factors) {
    bvec4 absent = equal(corners, uvec4(ABSENT));
    corners = mix(corners, uvec4(0), absent) + firstUnit;
    if (CPU) prefetched |= prefetchValue(corners, RUN);
    [[unroll]] for (int c = 0; c < 4; c++) {
        // A GPU reads something for an absent corner, so that no branch keeps the four loads from going out together.
        if (!CPU || !absent[c]) {
            readValue(corners[c], units - firstUnit);
            // A factor of zero would not do: the weight or the value may be NaN.
            [[unroll]] for (uint i = 0; i < RUN; i++) sums[i] += !CPU && absent[c] ? Unit(0.0) : factors[c] * run[i];
        }
    }
}

#include "team.glsl"

void main() {
    uvec2 thread = THREAD_ID.xy;
    uint row = thread.x / TEAM;
    if (CPU) row = headByHead(row);
    firstUnit = (thread.y * TEAM + thread.x % TEAM) * RUN;
    [[unroll]] for (uint i = 0; i < RUN; i++) sums[i] = Unit(0.0);

    visitSamples(row, firstUnit < units);

    if (row >= rows || firstUnit >= units) return;
    uint at = row * units + firstUnit + prefetched;
    [[unroll]] for (uint i = 0; i < RUN; i++) {
        if (inRun(i, units - firstUnit)) {
            if (accumulate != 0) sums[i] += loaded(result[at + i]);
            result[at + i] = stored(sums[i]);
        }
    }
}
