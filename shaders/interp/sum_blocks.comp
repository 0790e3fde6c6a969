#version 450
#extension GL_GOOGLE_include_directive : require
// Sums each block of terms that belongs to one centre, and leaves the others unwritten.
//
// The items of the threads, and of result, are blocks. See sum.glsl.

#include "sum.glsl"

void main() {
    uint block = threadItem();
    if (block < blockCount && lists[blocksOf(threadCloud()) + block] != 0) {
        clearSum();
        addTerms(block * blockSize, (block + 1) * blockSize);
        storeSum(block, blockCount);
    }
}
