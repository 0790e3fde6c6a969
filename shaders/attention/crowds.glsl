// Sums each crowded chunk ahead of cells.glsl, so that a cell with very many samples is shared among many
// threads, runs no long loop and loses no accuracy. See chunk.glsl for the layout and the threads.

#define RECORDS_ACCESS
#include "chunk.glsl"

void main() {
    uint begin, end;
    if (!findChunk(begin, end)) return;
    uint key = keys[begin];
    if (key >= 4 * colourKeys || !opensCrowd(begin, key)) return;

    clearSums();
    for (uint i = begin; i < end; i++) addSample(i);
    uint at = crowdRecord(begin);
    [[unroll]] for (uint u = 0; u < RUN; u++) {
        [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) records[at++] = quadOf(floatBitsToUint(SUM_RECORD(sums[u], i)));
    }
}
