#version 450
#extension GL_GOOGLE_include_directive : require
// Keeps the low word of each int64. wide: (count, 2). narrow: (count), one thread each.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) readonly buffer Wide { uint wide[]; };
layout(binding = 1) writeonly buffer Narrow { uint narrow[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i < count) {
        narrow[i] = wide[2 * i];
    }
}
