#version 450
#extension GL_GOOGLE_include_directive : require
// Sums each run of terms, source by source. See runs.glsl and ../include/lanes.glsl.
//
// features: (clouds, channelCount, itemCount). result: (clouds, channelCount, sourceCount), which starts at zero.
// The sum so far is stored after every term, and the last store to a source stands. For a source that lies in several
// runs, run_ends.comp writes over it. A group is one subgroup with a lane for each channel, and x runs along the runs.

#include "../include/dispatch.glsl"
#include "../include/lanes.glsl"
#include "runs.glsl"
#include "scalars.glsl"

layout(local_size_x = LANES) in;

layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) readonly buffer Features { float features[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };
layout(binding = 3) writeonly buffer Ends { u64vec2 ends[]; };

#define STORE_CHANNEL(c) result[offset(rowOf(c) * sourceCount) + source] = subgroupBroadcast(sum, c);

void main() {
    uint first = offset(termAt(GROUP_ID.z, GROUP_ID.x * RUN));
    // Sums are chosen by their bits, which is cheaper than a select and keeps a NaN from spreading.
    uint firstSum = 0, isFirstSource = ~0u;
    float sum = 0.0;
    [[unroll]] for (uint i = 0; i < RUN; i++) {
        uint at = first + i * TERM_WORDS, item = offset(terms[at + ITEM]), source = offset(terms[at + SOURCE]);
        float feature = 0.0;
        [[unroll]] for (uint c = 0; c < BLOCK; c++) {
            feature = dealt(features[offset(rowOf(c) * itemCount) + item], c, feature);
        }
        uint adds = i == 0 ? ~0u : terms[at + ADDS];
        sum = uintBitsToFloat(floatBitsToUint(sum) & adds) + (WEIGHTED ? uintBitsToFloat(terms[at + WEIGHT]) * feature : feature);
        isFirstSource &= adds;
        firstSum ^= (firstSum ^ floatBitsToUint(sum)) & isFirstSource;
        STORE_CHANNEL(0) STORE_CHANNEL(1) STORE_CHANNEL(2) STORE_CHANNEL(3)
    }
    uint at = endsAt(GROUP_ID.x) / 4;
    ends[at] = FOUR_LANES(uintBitsToFloat(firstSum), 0);
    ends[at + 1] = FOUR_LANES(sum, 0);
}
