#version 450
#extension GL_GOOGLE_include_directive : require
// Looks for indices outside [0, centreCount).
//
// indices: (count), one thread each. worst starts at 0 and becomes the largest bad index, read as unsigned.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uint centreCount;
};

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) buffer Worst { uint worst; };

void main() {
    uint index = indices[min(THREAD_ID.x, count - 1)];
    if (index >= centreCount) {
        atomicMax(worst, index);
    }
}
