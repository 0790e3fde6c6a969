#version 450
#extension GL_GOOGLE_include_directive : require
// Multiplies each row by its angle's weight.
//
// sinograms: (slices, angles, bins), changed in place. weights: (angles).
// One thread for each sample: x is its bin and y its angle.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint angles;
};

layout(binding = 0) buffer Sinograms { float sinograms[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };

void main() {
    if (THREAD_ID.x < bins) {
        sinograms[(GROUP_ID.z * angles + GROUP_ID.y) * bins + THREAD_ID.x] *= weights[GROUP_ID.y];
    }
}
