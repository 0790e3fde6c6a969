#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_float : require
// Adds each point's weighted gradient to its three centres with float atomics. result starts at zero.
//
// The items of the threads are points. See channels.glsl for the layout.

#include "channels.glsl"
#include "neighbours.glsl"

layout(binding = 2) readonly buffer Gradients { float gradients[]; };
layout(binding = 3) buffer Result { float result[]; };

void main() {
    uint point = threadItem();
    if (point >= pointCount) {
        return;
    }
    uvec3 centre;
    vec3 weight;
    readNeighbours(point, centre, weight);

    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        if (threadChannel(i) < channelCount) {
            float gradient = gradients[featureAt(i, point, pointCount)];
            [[unroll]] for (uint k = 0; k < 3; k++) {
                atomicAdd(result[featureAt(i, centre[k], centreCount)], weight[k] * gradient);
            }
        }
    }
}
