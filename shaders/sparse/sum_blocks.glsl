// Sums each block of terms that belongs to one source, and leaves the others unwritten.
//
// The places of the threads, and of result, are blocks. See sum.glsl.

#include "sum.glsl"

void main() {
    uint block = threadPlace();
    if (block < blockCount && lists[blocksOf(threadCloud()) + block] != 0) {
        clearSum();
        addTerms(block * blockSize, (block + 1) * blockSize);
        storeSum(block, blockCount);
    }
}
