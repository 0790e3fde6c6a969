#version 450
#extension GL_GOOGLE_include_directive : require
// dst = gain * src + BIAS over count floats, one thread for each.

#include "../../shaders/include/dispatch.glsl"

layout(local_size_x_id = 0, local_size_x = 64) in;
layout(constant_id = 1) const float BIAS = 0.0;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float gain;
};

layout(binding = 0) writeonly buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i < count) {
        dst[i] = gain * src[i] + BIAS;
    }
}
