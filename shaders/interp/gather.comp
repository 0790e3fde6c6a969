#version 450
#extension GL_GOOGLE_include_directive : require
// Gives each point the weighted sum of its three centres' features.
//
// The items of the threads are points. See channels.glsl for the layout.

#include "channels.glsl"
#include "neighbours.glsl"

layout(binding = 2) readonly buffer Features { float features[]; };
layout(binding = 3) writeonly buffer Result { float result[]; };

void main() {
    uint point = threadItem();
    if (point >= pointCount) {
        return;
    }
    uvec3 centre;
    vec3 weight;
    readNeighbours(point, centre, weight);

    // All loads come before the first store, so that they can be in flight together.
    float sum[CHANNELS];
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        sum[i] = weight.x * features[featureAt(i, centre.x, centreCount)] +
                 weight.y * features[featureAt(i, centre.y, centreCount)] +
                 weight.z * features[featureAt(i, centre.z, centreCount)];
    }
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        if (threadChannel(i) < channelCount) {
            result[featureAt(i, point, pointCount)] = sum[i];
        }
    }
}
