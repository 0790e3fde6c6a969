// Adds up listed terms in a fixed order. See lists.glsl and channels.glsl for the layouts.
//
// `precise` keeps the compiler from fusing or reordering, so the order of the terms alone decides the result.

#define MORE_PARAMS uint blockSize; uint blockCount;
#include "channels.glsl"
#include "lists.glsl"

layout(binding = 0) readonly buffer Lists { uint lists[]; };
layout(binding = 1) readonly buffer Gradients { float gradients[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };

float sum[CHANNELS];

void clearSum() {
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        sum[i] = 0.0;
    }
}

void addTerms(uint from, uint to) {
    for (uint term = from; term < to; term++) {
        uint point = lists[pointsOf(threadCloud()) + term];
        float weight = uintBitsToFloat(lists[weightsOf(threadCloud()) + term]);
        [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
            precise float next = sum[i] + weight * gradients[featureAt(i, point, pointCount)];
            sum[i] = next;
        }
    }
}

void storeSum(uint item, uint itemCount) {
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        if (threadChannel(i) < channelCount) {
            result[featureAt(i, item, itemCount)] = sum[i];
        }
    }
}
