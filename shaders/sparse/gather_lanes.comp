#version 450
#extension GL_GOOGLE_include_directive : require
// gather.glsl in float32 for lavapipe's scalar loads and vector stores: see ../include/lanes.glsl.
//
// features: (clouds, channelCount, sourceCount). result: (clouds, channelCount, itemCount), where that is a multiple
// of 4. A group is one subgroup, and has RUNS runs of LANES items in CHANNELS channels. The last group along an axis
// overlaps the one before, and writes the same numbers. x runs along the items, y along the channels, and z along
// the clouds, so the few rows that are being read stay in the cache.

#include "../include/dispatch.glsl"
#include "../include/lanes.glsl"
#include "form.glsl"
#include "scalars.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 3) const uint RUNS = 1;
layout(constant_id = 4) const uint CHANNELS = 1;
layout(constant_id = 5) const uint WARM_LINES = 0;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint itemCount;
    uint sourceCount;
    uint channelCount;
    uint zero; // which the compiler does not know
};

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) readonly buffer Features { float features[]; };
layout(binding = 3) writeonly buffer Result { u64vec2 result[]; };

// Reads group x's share of the cache lines from word `first` on, and gives bits that the caller must seem to use.
//
// Rows are read at random, and a processor waits for each line that it has not seen. But it fetches ahead of reads in
// order. So the groups that work on some rows read through the next ones between them.
uint warm(uint first) {
    const uint LINE_WORDS = 16;
    uint span = WARM_LINES * LINE_WORDS, bits = 0;
    uint start = offset(min(first + GROUP_ID.x * span, uint(features.length()) - span));
    [[unroll]] for (uint line = 0; line < WARM_LINES; line++) {
        bits |= floatBitsToUint(features[start + line * LINE_WORDS]);
    }
    return bits;
}

void main() {
    uint firstItem = min(GROUP_ID.x * RUNS * LANES, itemCount - RUNS * LANES);
    uint firstRow = GROUP_ID.z * channelCount + min(GROUP_ID.y * CHANNELS, channelCount - CHANNELS);
    uint unchanged = warm((firstRow + CHANNELS) * sourceCount) & zero;
    const uint STRIDE = TAPS_LAST ? TAPS : 1;

    [[unroll]] for (uint run = 0; run < RUNS; run++) {
        float sum[CHANNELS];
        [[unroll]] for (uint tap = 0; tap < TAPS; tap++) {
            uint firstTap = offset(GROUP_ID.z * TAPS * itemCount + firstItem * STRIDE + (TAPS_LAST ? 0 : tap * itemCount)) +
                            run * LANES * STRIDE + (TAPS_LAST ? tap : 0);
            float weight = 1.0, feature[CHANNELS];
            [[unroll]] for (uint i = 0; i < LANES; i++) {
                // A bad index, which bounds_find.comp reports, is kept in bounds.
                uint source = offset(min(indices[firstTap + i * STRIDE], sourceCount - 1));
                if (WEIGHTED) {
                    weight = dealt(weights[firstTap + i * STRIDE], i, weight);
                }
                [[unroll]] for (uint c = 0; c < CHANNELS; c++) {
                    feature[c] = dealt(features[offset((firstRow + c) * sourceCount) + source], i, feature[c]);
                }
            }
            [[unroll]] for (uint c = 0; c < CHANNELS; c++) {
                float term = WEIGHTED ? weight * feature[c] : feature[c];
                sum[c] = tap == 0 ? term : sum[c] + term;
            }
        }
        [[unroll]] for (uint c = 0; c < CHANNELS; c++) {
            STORE_FLOAT_RUN(result, offset((firstRow + c) * itemCount + firstItem) / 4 + run * 2 + (run == RUNS - 1 ? unchanged : 0), sum[c])
        }
    }
}
