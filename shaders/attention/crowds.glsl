// Sums each crowded chunk ahead of cells.glsl, so that a cell with very many samples is shared among many
// threads, runs no long loop and loses no accuracy. A team for each whole chunk: see sums.glsl.

#define RECORDS_ACCESS
#include "sums.glsl"

void main() {
    uint chunk = start();
    if (chunk >= count >> chunkBits || firstUnit >= units) return;
    uint begin = chunk << chunkBits, end = (chunk + 1) << chunkBits, key = keys[begin];
    if (key >= 4 * colourKeys || keys[end - 1] != key) return;

    for (uint i = begin; i < end; i++) addSample(i, i - begin);
    uint at = crowdRecord(chunk);
    [[unroll]] for (uint u = 0; u < RUN; u++) {
        if (!owns(u)) continue;
        [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) records[at++] = quadOf(SUM_RECORD(sums[u], i));
    }
}
