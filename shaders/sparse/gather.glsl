// Gives each item the weighted sum of its sources' features. One tap with no weight copies the bits.
//
// The places of the threads are items. See channels.glsl for the layout.

#include "channels.glsl"
#include "taps.glsl"

layout(binding = 2) readonly buffer Features { Real features[]; };
layout(binding = 3) writeonly buffer Result { Real result[]; };

void main() {
    uint item = threadPlace();
    if (item >= itemCount) {
        return;
    }

    // All loads come before the first store, so that they can be in flight together.
    Real sum[CHANNELS];
    [[unroll]] for (uint tap = 0; tap < TAPS; tap++) {
        uint source = sourceOf(item, tap);
        Real weight = weightOf(item, tap);
        [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
            Real feature = features[featureAt(i, source, sourceCount)];
            Real term = WEIGHTED ? weight * feature : feature;
            sum[i] = tap == 0 ? term : sum[i] + term;
        }
    }
    [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
        if (threadChannel(i) < channelCount) {
            result[featureAt(i, item, itemCount)] = sum[i];
        }
    }
}
