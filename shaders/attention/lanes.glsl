// What the kernels for lavapipe's vector loads share: see ../include/lanes.glsl, and pass.glsl for a pass.
//
// value: (batch, pixels, heads, units) of float32, where a unit is LANES channels. locations: (rows, rowSamples).
// A subgroup takes one row. Its lanes first work out LANES samples, one each, and then hold
// neighbouring channels as it goes through their corners.

#include "../include/lanes.glsl"
#include "pass.glsl"

// A kernel with larger groups says so before it includes this.
#ifndef GROUP_ROWS
#define GROUP_ROWS 1
#endif

layout(local_size_x = GROUP_ROWS * LANES) in;
layout(constant_id = 0) const uint UNITS = 1;
layout(constant_id = 1) const uint SAMPLES = 1; // of the pass

layout(binding = 0) readonly buffer Value { float value[]; };
layout(binding = 1) readonly buffer Locations { uint64_t locations[]; };

// Defines `float name(uint first, uint unit)`, which gives each lane its channel of unit first + unit. It is
// DEFINE_RUN_LOAD with one mask for all the units of a head, which leaves each load a single instruction.
#define FIRST_UNIT(first) ((first) & (1u << 25) - 1)
#define DEFINE_UNIT_LOAD(name, array) \
    float name(uint first, uint unit) { \
        uint at = (FIRST_UNIT(first) + unit) * LANES; \
        RETURN_DEALT(float, array, at, 1) \
    }

DEFINE_UNIT_LOAD(valueUnit, value)

const uint ROUNDS = (SAMPLES + LANES - 1) / LANES;

// Returns this lane's sample in a round. Lanes past the pass's last sample repeat it.
uint ownSample(uint round) { return firstSample + min(round * LANES + LANE, SAMPLES - 1); }

Sample locateOwn(uint row, uint s) { return sampleAt(complexOf(locations[row * rowSamples + s]), s, originOf(row)); }

// Returns a unit at a corner of the sample that a lane holds.
#define UNIT_AT(corner, holder, unit) valueUnit(subgroupBroadcast(corner, holder), unit)

// Gives every lane what one holds. A broadcast would leave the vector registers and come back.
#define FROM_LANE(x, holder) subgroupShuffle(x, LANE / LANES + holder)

// A factor of zero would not do, since the other operand may be NaN.
float masked(float x, uint mask) { return uintBitsToFloat(floatBitsToUint(x) & mask); }

// A sample as four terms, none of which needs a mask of its own.
struct Terms {
    uvec4 corners;
    vec4 factors;
    uint mask; // zero for a dead sample, whose factors are zero too
};

// Sends an absent corner to its partner, and gives each half of the partner's factor.
void shareWithAbsent(inout Terms terms, uvec4 partners, vec4 partnerFactors) {
    bvec4 absent = equal(terms.corners, uvec4(ABSENT));
    terms.factors = mix(terms.factors, 0.5 * terms.factors, equal(partners, uvec4(ABSENT)));
    terms.factors = mix(terms.factors, 0.5 * partnerFactors, absent);
    terms.corners = mix(terms.corners, partners, absent);
}

// A dead sample's corners are all `spare`.
Terms termsOf(uvec4 corners, vec4 factors, uint spare) {
    Terms terms = Terms(corners, factors, ~0u);
    shareWithAbsent(terms, terms.corners.yxwz, terms.factors.yxwz);
    shareWithAbsent(terms, terms.corners.zwxy, terms.factors.zwxy);
    bvec4 dead = bvec4(terms.corners.x == ABSENT);
    return Terms(mix(terms.corners, uvec4(spare), dead), mix(terms.factors, vec4(0.0), dead), dead.x ? 0u : ~0u);
}

// Calls a macro for each lane that has a sample of its own in a round.
#define FOR_LANE(holder, body) if (round * LANES + holder < SAMPLES) { body(holder) }
#define FOR_EACH_LANE(body) \
    FOR_LANE(0, body) FOR_LANE(1, body) FOR_LANE(2, body) FOR_LANE(3, body) \
    FOR_LANE(4, body) FOR_LANE(5, body) FOR_LANE(6, body) FOR_LANE(7, body)
