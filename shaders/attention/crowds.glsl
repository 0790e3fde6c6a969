// Sums each crowded chunk ahead of cells.glsl, so that a cell with very many samples is shared among many
// threads, runs no long loop and loses no accuracy. See chunk.glsl for the layout and the threads.

#define RECORDS_ACCESS
#include "chunk.glsl"

void main() {
    uint begin, end, unit;
    if (!findChunk(begin, end, unit)) return;
    uint key = keys[begin];
    if (key >= 4 * colourKeys || !opensCrowd(begin, key)) return;

    Sums sums = Sums(0.0);
    for (uint i = begin; i < end; i++) sums += shareOf(i, unit);
    [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) {
        records[crowdRecord(begin, unit) + i] = floatBitsToUint(SUM_RECORD(sums, i));
    }
}
