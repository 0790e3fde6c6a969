#version 450
#extension GL_GOOGLE_include_directive : require
// Moves the rotation axis by a number of bins that is known only when the program runs.
//
// shifted, rays: count Rays. shift: one float. One thread for each ray.

#include "../include/dispatch.glsl"
#include "ray.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) writeonly buffer Shifted { Ray shifted[]; };
layout(binding = 1) readonly buffer Rays { Ray rays[]; };
layout(binding = 2) readonly buffer Shift { float shift; };

// No ray meets the detector from this far. NaN lands here too, and so cannot become an index.
const float FAR = 1048576.0;

void main() {
    uint i = THREAD_ID.x;
    if (i < count) {
        float bins = (floatBitsToUint(shift) & 0x7fffffffu) < floatBitsToUint(FAR) ? shift : FAR;
        Ray ray = rays[i];
        ray.coarse.z += round(bins);
        ray.fine.z += bins - round(bins);
        shifted[i] = ray;
    }
}
