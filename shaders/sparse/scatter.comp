#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_float : require
// Adds each item's weighted features to its sources in result, with float atomics.
//
// The places of the threads are items. See channels.glsl for the layout.

#include "channels.glsl"
#include "taps.glsl"

layout(binding = 2) readonly buffer Features { float features[]; };
layout(binding = 3) buffer Result { float result[]; };

void main() {
    uint item = threadPlace();
    if (item >= itemCount) {
        return;
    }
    float feature[CHANNELS];
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        feature[i] = features[featureAt(i, item, itemCount)];
    }
    for (uint tap = 0; tap < TAPS; tap++) {
        uint source = sourceOf(item, tap);
        float weight = weightOf(item, tap);
        [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
            if (threadChannel(i) < channelCount) {
                atomicAdd(result[featureAt(i, source, sourceCount)], weight * feature[i]);
            }
        }
    }
}
