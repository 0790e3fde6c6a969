// Adds up listed terms in a fixed order. See lists.glsl and channels.glsl for the layouts.
//
// `precise` keeps the compiler from fusing or reordering, so the order of the terms alone decides the result.

#define MORE_PARAMS uint blockSize; uint blockCount; bool continues;
#include "channels.glsl"

#define WEIGHT_WORDS (WEIGHTED ? REAL_WORDS : 0)
#include "lists.glsl"

layout(binding = 0) readonly buffer Lists { uint lists[]; };
layout(binding = 1) readonly buffer Features { Real features[]; };
layout(binding = 2) buffer Result { Real result[]; };

Real sum[CHANNELS];

void clearSum() {
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        sum[i] = 0.0;
    }
}

void addTerms(uint from, uint to) {
    for (uint term = from; term < to; term++) {
        uint item = lists[itemsOf(threadCloud()) + term];
        Real weight = WEIGHTED ? REAL_AT(lists, weightsOf(threadCloud()) + term * REAL_WORDS) : 1.0;
        [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
            Real feature = features[featureAt(i, item, itemCount)];
            precise Real next = sum[i] + (WEIGHTED ? weight * feature : feature);
            sum[i] = next;
        }
    }
}

void storeSum(uint place, uint placeCount) {
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        if (threadChannel(i) < channelCount) {
            result[featureAt(i, place, placeCount)] = sum[i];
        }
    }
}
