// What the kernels for lavapipe's vector loads share: see ../include/lanes.glsl, and pass.glsl for a pass.
//
// value: (batch, pixels, heads, units) of float32, where a unit is LANES channels. locations: (rows, rowSamples).
// A subgroup takes one row. Its lanes first work out LANES samples, one each, and then hold
// neighbouring channels as it goes through their corners.

#include "../include/lanes.glsl"
#include "pass.glsl"

// A kernel that writes to the value's binding, or has larger groups, says so before it includes this.
#ifndef GROUP_ROWS
#define GROUP_ROWS 1
#endif
#ifndef VALUE_ACCESS
#define VALUE_ACCESS readonly
#endif

layout(local_size_x = GROUP_ROWS * LANES) in;
layout(constant_id = 0) const uint UNITS = 1;
layout(constant_id = 1) const uint SAMPLES = 1; // of the pass

layout(binding = 0) VALUE_ACCESS buffer Value { float value[]; };
layout(binding = 1) readonly buffer Locations { uint64_t locations[]; };

DEFINE_RUN_LOAD(valueRun, float, value, 4)

const uint ROUNDS = (SAMPLES + LANES - 1) / LANES;

// Returns this lane's sample in a round. Lanes past the pass's last sample repeat it.
uint ownSample(uint round) { return firstSample + min(round * LANES + LANE, SAMPLES - 1); }

Sample locateOwn(uint row, uint s) { return sampleAt(complexOf(locations[row * rowSamples + s]), s, originOf(row)); }

// Returns a unit at a corner of the sample that a lane holds. An absent corner gives some other.
#define UNIT_AT(corner, holder, unit) valueRun((subgroupBroadcast(corner, holder) + (unit)) * LANES)

uvec4 readable(uvec4 corners) { return mix(corners, uvec4(0), equal(corners, uvec4(ABSENT))); }

// Calls a macro for each lane that has a sample of its own in a round.
#define FOR_LANE(holder, body) if (round * LANES + holder < SAMPLES) { body(holder) }
#define FOR_EACH_LANE(body) \
    FOR_LANE(0, body) FOR_LANE(1, body) FOR_LANE(2, body) FOR_LANE(3, body) \
    FOR_LANE(4, body) FOR_LANE(5, body) FOR_LANE(6, body) FOR_LANE(7, body)
