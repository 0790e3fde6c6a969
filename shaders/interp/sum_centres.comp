#version 450
#extension GL_GOOGLE_include_directive : require
// Sums each centre's terms, taking whole blocks of them from sum_blocks.comp.
//
// The items of the threads, and of result, are centres. See sum.glsl.

#include "sum.glsl"

layout(binding = 3) readonly buffer BlockSums { float blockSums[]; };

void main() {
    uint centre = threadItem();
    if (centre >= centreCount) {
        return;
    }
    uint from = lists[startsOf(threadCloud()) + centre], to = lists[startsOf(threadCloud()) + centre + 1];
    uint firstBlock = (from + blockSize - 1) / blockSize, endBlock = to / blockSize;
    bool hasBlocks = firstBlock < endBlock;

    clearSum();
    addTerms(from, hasBlocks ? firstBlock * blockSize : to);
    if (hasBlocks) {
        addTerms(endBlock * blockSize, to);
        for (uint block = firstBlock; block < endBlock; block++) {
            [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
                precise float next = sum[i] + blockSums[featureAt(i, block, blockCount)];
                sum[i] = next;
            }
        }
    }
    storeSum(centre, centreCount);
}
