// Adds the cells of one colour to the value gradient. A cell's samples are summed in sorted order, for all
// four corners at once, so each sample's gradient is read once and no pixel is written by two threads.
//
// gradValue: (batch, pixels, heads, units). See chunk.glsl for the other buffers and the threads.
// A team takes the cells that begin in its chunk, and follows the last of them to its end.

#define RECORDS_ACCESS readonly
#include "chunk.glsl"

layout(binding = 3) buffer GradValue { Unit gradValue[]; };

Sums crowdAt(uint begin, uint unit) {
    Sums sums;
    [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) {
        SUM_RECORD(sums, i) = uintBitsToFloat(records[crowdRecord(begin, unit) + i]);
    }
    return sums;
}

uint keyAt(uint i) { return i < count ? keys[i] : ABSENT; }

void main() {
    uint i, end, unit;
    if (!findChunk(i, end, unit)) return;
    // The keys of this colour, less one that an earlier chunk began.
    uint lowest = max(colour * colourKeys, i > 0 ? keys[i - 1] + 1 : 0), beyond = (colour + 1) * colourKeys;
    if (lowest >= beyond || keys[end - 1] < lowest) return;

    uint key = keys[i];
    while (key < lowest) key = keys[++i];
    while (i < end && key < beyond) {
        uint cell = key;
        uvec4 corners = cornersOfKey(cell);
        bool bound = corners != uvec4(ABSENT);
        Sums sums = Sums(0.0);
        do {
            if (opensCrowd(i, cell)) {
                sums += crowdAt(i, unit);
                i += 1u << chunkBits;
            } else {
                if (bound) sums += shareOf(i, unit);
                i++;
            }
            key = keyAt(i);
        } while (key == cell);
        [[unroll]] for (int c = 0; c < 4; c++) {
            if (corners[c] != ABSENT) gradValue[corners[c] + unit] += sums[c];
        }
    }
}
