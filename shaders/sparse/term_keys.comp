#version 450
#extension GL_GOOGLE_include_directive : require
// Numbers each term's source across all clouds, as the key by which terms are sorted.
//
// indices, keys: (clouds, termCount). One thread for each term, with y along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint termCount;
    uint sourceCount;
};

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) writeonly buffer Keys { uint keys[]; };

void main() {
    uint term = GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex, cloud = GROUP_ID.y;
    if (term < termCount) {
        // A bad index, which bounds_find.comp reports, is kept in bounds.
        keys[cloud * termCount + term] = cloud * sourceCount + min(indices[cloud * termCount + term], sourceCount - 1);
    }
}
