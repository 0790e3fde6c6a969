// Adds the cells of one colour to the value gradient. A cell's samples are summed in sorted order, for all
// four corners at once, so each sample's gradient is read once and no pixel is written by two threads.
//
// gradValue: (batch, pixels, heads, units). See chunk.glsl for the other buffers and the threads.
// A team takes the cells that begin in its chunk, and follows the last of them to its end.

#define RECORDS_ACCESS readonly
#include "chunk.glsl"

layout(binding = 3) buffer GradValue { StoredUnit gradValue[]; };

void addCrowd(uint begin) {
    uint at = crowdRecord(begin);
    [[unroll]] for (uint u = 0; u < RUN; u++) {
        [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) SUM_RECORD(sums[u], i) += uintBitsToFloat(wordsOf(records[at++]));
    }
}

uint keyAt(uint i) { return i < count ? keys[i] : ABSENT; }

// Sums the samples of one key from i on, or only passes over them, and returns where they end.
uint sumCell(uint i, uint key, bool wanted) {
    clearSums();
    do {
        if (opensCrowd(i, key)) {
            addCrowd(i);
            i += 1u << chunkBits;
        } else {
            uint chunkEnd = ((i >> chunkBits) + 1) << chunkBits;
            do {
                if (wanted) addSample(i);
            } while (++i < chunkEnd && keyAt(i) == key);
        }
    } while (keyAt(i) == key);
    return i;
}

// All loads come before any store, so that they wait for memory together.
void addToGradient(uvec4 corners) {
    [[unroll]] for (int c = 0; c < 4; c++) {
        if (corners[c] == ABSENT) continue;
        [[unroll]] for (uint u = 0; u < RUN; u++) sums[u][c] += loaded(gradValue[corners[c] + firstUnit + u]);
    }
    [[unroll]] for (int c = 0; c < 4; c++) {
        if (corners[c] == ABSENT) continue;
        [[unroll]] for (uint u = 0; u < RUN; u++) gradValue[corners[c] + firstUnit + u] = stored(sums[u][c]);
    }
}

void main() {
    uint i, end;
    if (!findChunk(i, end)) return;
    // The keys of this colour, less one that an earlier chunk began.
    uint lowest = max(colour * colourKeys, i > 0 ? keys[i - 1] + 1 : 0), beyond = (colour + 1) * colourKeys;
    if (lowest >= beyond || keys[end - 1] < lowest) return;

    while (keys[i] < lowest) i++;
    while (i < end) {
        uint key = keys[i];
        if (key >= beyond) return;
        uvec4 corners = cornersOfKey(key);
        i = sumCell(i, key, corners != uvec4(ABSENT));
        addToGradient(corners);
    }
}
