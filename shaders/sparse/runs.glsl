// What the kernels share that sum a scatter's terms in runs of RUN, whatever sources they belong to. A run has a fixed
// length, so current lavapipe can take it with no loop or branch.
//
// terms: (clouds, runCount * RUN, TERM_WORDS), in order of source. The first run is padded at its start with copies of
// the first term, none of which adds to the one before.
// ends: (clouds, blocks of channels, runCount, 2, BLOCK): for each channel of a block, the sum of the terms of the
// run's first source, and that of its last.

#include "form.glsl"

const uint RUN = 32;
const uint BLOCK = 4;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint itemCount;
    uint sourceCount;
    uint channelCount;
    uint runCount;
};

// ADDS is all ones if the term adds to the one before, and 0 if it starts a sum.
const uint ITEM = 0, SOURCE = 1, ADDS = 2, WEIGHT = 3;
const uint TERM_WORDS = WEIGHTED ? 4 : 3;

uint termAt(uint cloud, uint term) { return (cloud * runCount * RUN + term) * TERM_WORDS; }

// In the kernels that sum, y runs along the blocks of channels and z along the clouds.
uint endsAt(uint run) {
    uint block = GROUP_ID.z * ((channelCount + BLOCK - 1) / BLOCK) + GROUP_ID.y;
    return (block * runCount + run) * 2 * BLOCK;
}

// Past channelCount it gives the last channel, whose sums are then made and written again.
uint rowOf(uint channel) { return GROUP_ID.z * channelCount + min(GROUP_ID.y * BLOCK + channel, channelCount - 1); }
