#version 450
#extension GL_GOOGLE_include_directive : require
// Subtracts each column's offset, in place. Most have none.
//
// samples: (slices, angles, bins). offsets: (slices, bins).
// A thread walks down RUN angles: x is the bin, y the run and z the slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int RUN = 64;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
};

layout(binding = 0) buffer Samples { float samples[]; };
layout(binding = 1) readonly buffer Offsets { float offsets[]; };

void main() {
    int bin = int(THREAD_ID.x), first = int(GROUP_ID.y) * RUN, slice = int(GROUP_ID.z);
    if (bin >= bins) {
        return;
    }
    float offset = offsets[slice * bins + bin];
    for (int angle = first; offset != 0.0 && angle < min(first + RUN, angles); angle++) {
        samples[(slice * angles + angle) * bins + bin] -= offset;
    }
}
