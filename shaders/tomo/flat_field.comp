#version 450
#extension GL_GOOGLE_include_directive : require
// Turns counts into transmission, (counts - dark) / (flat - dark), for a run of angles between two flats.
//
// samples, counts: (slices, angles, bins), of which angleCount rows are used, from firstAngle.
// darks: (slices, bins). flats: (slices, groups, bins). One thread for each sample: x is its bin and y its angle.

#include "../include/dispatch.glsl"
#include "sample.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint angles;
    uint firstAngle;
    uint groups;      // 0 if there are no flats
    uvec2 blended;    // the groups before and after
    float blendStart; // the later group's share at firstAngle
    float blendStep;
    float openBeam;   // stands for flat - dark if there are no flats
    bool hasDarks;
    bool mustBePositive;
};

layout(binding = 0) buffer Samples { float samples[]; };
layout(binding = 1) readonly buffer Counts { float counts[]; };
layout(binding = 2) readonly buffer Darks { float darks[]; };
layout(binding = 3) readonly buffer Flats { float flats[]; };

void main() {
    uint bin = THREAD_ID.x, angle = GROUP_ID.y, slice = GROUP_ID.z;
    if (bin >= bins) {
        return;
    }
    float dark = hasDarks ? darks[slice * bins + bin] : 0.0;
    float beam = openBeam;
    bool lit = true;
    if (groups > 0) {
        float before = flats[(slice * groups + blended.x) * bins + bin] - dark;
        float after = flats[(slice * groups + blended.y) * bins + bin] - dark;
        lit = isPositive(before) && isPositive(after);
        beam = mix(before, after, blendStart + blendStep * float(angle));
    }
    uint at = (slice * angles + firstAngle + angle) * bins + bin;
    float signal = counts[at] - dark;
    float value = signal / beam;
    samples[at] = lit && inRange(signal) && (mustBePositive ? isPositive(value) : inRange(value)) ? value : BAD;
}
