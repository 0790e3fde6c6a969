#version 450
#extension GL_GOOGLE_include_directive : require
// Deformable attention, backward, for some samples of a run of GROUP_ROWS queries, as in lanes.glsl. Here `rows` is how
// many of each batch item's are done once this dispatch is, so only the last run is short.
//
// gradValue is laid out as value, and is added to. weights, gradLocations and gradWeights: (rows, rowSamples).
// A group has one map to itself, which is one head of one batch item, and a subgroup takes each of its queries.
// That needs no atomics on lavapipe alone, which runs a group's subgroups one after another on one thread. They stand in
// for the loop of walk.glsl, in which there would be no vector loads.

#define GROUP_ROWS 64
#include "lanes.glsl"
#include "slopes_lanes.glsl"

layout(binding = 3) readonly buffer Weights { float weights[]; };
layout(binding = 4) buffer GradValue { float gradValue[]; };
layout(binding = 4) buffer GradValueUnits { u64vec4 gradValueUnits[]; };
layout(binding = 5) writeonly buffer GradLocations { uint64_t gradLocations[]; };
layout(binding = 6) writeonly buffer GradWeights { float gradWeights[]; };

DEFINE_UNIT_LOAD(gradValueUnit, gradValue)

// A dead sample adds zero to the map's first pixel.
#define ADD_SAMPLE(holder) \
    [[unroll]] for (int c = 0; c < 4; c++) { \
        uint corner = subgroupBroadcast(terms.corners[c], holder); \
        [[unroll]] for (uint u = 0; u < UNITS; u++) { \
            float live = masked(gradient[u], FROM_LANE(terms.mask, holder)); \
            float sum = fma(FROM_LANE(terms.factors[c], holder), live, gradValueUnit(corner, u)); \
            gradValueUnits[FIRST_UNIT(corner) + u] = u64vec4(FOUR_LANES(sum, 0), FOUR_LANES(sum, 4)); \
        } \
    }

// Reads a word of each cache line that a round will change, so that the misses overlap, and returns zero.
uint prefetch(uvec4 corners) {
    const uint LINE = 2; // units
    uint words = 0;
    [[unroll]] for (int c = 0; c < 4; c++) {
        [[unroll]] for (uint u = 0; u < UNITS; u += LINE) words |= floatBitsToUint(gradValue[(corners[c] + u) * LANES]);
    }
    return words & heads >> 31;
}

void main() {
    uint item = GROUP_ID.x / heads, head = GROUP_ID.x - item * heads, queries = rows / heads;
    uint query = (queries - 1) / GROUP_ROWS * GROUP_ROWS + subgroupBroadcast(gl_LocalInvocationIndex, 0) / LANES;
    uint row = item * itemRows + min(query, queries - 1) * heads + head;
    loadGradient(row);

    const uint round = 0; // the host gives a dispatch at most LANES samples
    uint s = ownSample(round), at = row * rowSamples + s;
    Sample one = locateOwn(row, s);
    float weight = weights[at];

    uvec4 corners = mix(uvec4(ABSENT), one.corners, bvec4(query < queries));
    Terms terms = termsOf(corners, weight * bilinear(one.fraction), originOf(row));
    terms.corners += prefetch(terms.corners);

    // A subgroup past the last query writes that one's again.
    vec4 slopes = ownSlopes(one, round);
    if (LANE < SAMPLES) {
        gradLocations[at] = wordOf(slopes.w > 0.0 ? weight * slopes.xy : vec2(0.0)); // a dead sample's weight may be NaN
        gradWeights[at] = slopes.z;
    }

    FOR_EACH_LANE(ADD_SAMPLE)
}
