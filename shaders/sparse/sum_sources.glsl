// Sums each source's terms, taking whole blocks of them from sum_blocks.glsl. With `continues`, the sums start from
// what result holds.
//
// The places of the threads, and of result, are sources. See sum.glsl.

#include "sum.glsl"

layout(binding = 3) readonly buffer BlockSums { Real blockSums[]; };

void main() {
    uint source = threadPlace();
    if (source >= sourceCount) {
        return;
    }
    uint from = lists[startsOf(threadCloud()) + source], to = lists[startsOf(threadCloud()) + source + 1];
    uint firstBlock = (from + blockSize - 1) / blockSize, endBlock = to / blockSize;
    bool hasBlocks = firstBlock < endBlock;

    clearSum();
    if (continues) {
        if (from == to) {
            return;
        }
        [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
            sum[i] = result[featureAt(i, source, sourceCount)];
        }
    }
    addTerms(from, hasBlocks ? firstBlock * blockSize : to);
    if (hasBlocks) {
        addTerms(endBlock * blockSize, to);
        for (uint block = firstBlock; block < endBlock; block++) {
            [[unroll]] for (uint i = 0; i < CHANNELS; i++) {
                precise Real next = sum[i] + blockSums[featureAt(i, block, blockCount)];
                sum[i] = next;
            }
        }
    }
    storeSum(source, sourceCount);
}
