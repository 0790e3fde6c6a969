#version 450
#extension GL_GOOGLE_include_directive : require
// Multiplies each row of a run of angles by its share over its sinogram's mean share. Most rows have 1, and are
// not touched.
//
// sinograms: (slices, angles, bins), changed in place. shares: (slices, allAngles). means: (slices).
// One group for each row: y is its angle and z its slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 32) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint angles;
    uint firstAngle;
    uint allAngles;
};

layout(binding = 0) buffer Sinograms { float sinograms[]; };
layout(binding = 1) readonly buffer Shares { float shares[]; };
layout(binding = 2) readonly buffer Means { float means[]; };

void main() {
    uint slice = GROUP_ID.z, start = (slice * angles + GROUP_ID.y) * bins;
    float share = shares[slice * allAngles + firstAngle + GROUP_ID.y];
    float weight = share > 0.0 ? share / means[slice] : 0.0;
    if (abs(weight - 1.0) < 1e-6) {
        return;
    }
    for (uint bin = gl_LocalInvocationIndex; bin < bins; bin += gl_WorkGroupSize.x) {
        sinograms[start + bin] = weight > 0.0 ? weight * sinograms[start + bin] : 0.0; // a lost row may hold NaN
    }
}
