// Adds the cells of one colour to the value gradient. Each cell's samples are summed in a fixed order,
// and no pixel is written by two threads.
//
// gradValue: (batch, pixels, heads, units). A team for each cell: see sums.glsl.

#define RECORDS_ACCESS readonly
#include "sums.glsl"

layout(binding = 3) buffer GradValue { StoredUnit gradValue[]; };

// Returns the range of the samples that have a key, by two binary searches side by side.
uvec2 samplesOf(uint key) {
    uvec2 below = uvec2(0), bounds = uvec2(key, key + 1);
    for (uint step = 1u << findMSB(count); step > 0; step /= 2) {
        uvec2 tried = min(below + step, count);
        below = mix(below, tried, lessThan(uvec2(keys[tried.x - 1], keys[tried.y - 1]), bounds));
    }
    return below;
}

void addCrowd(uint chunk) {
    uint at = crowdRecord(chunk);
    [[unroll]] for (uint u = 0; u < RUN; u++) {
        if (!owns(u)) continue;
        [[unroll]] for (uint i = 0; i < SUM_RECORDS; i++) SUM_RECORD(sums[u], i) += realsOf(records[at++]);
    }
}

uint prefetchCorners(uvec4 corners) {
    uint words = 0;
    [[unroll]] for (int c = 0; c < 4; c++) {
        [[unroll]] for (uint u = 0; u < RUN; u += LINE) words |= firstWord(gradValue[corners[c] + firstUnit + u]);
    }
    return zeroAfter(words, count);
}

void main() {
    uint block = start();
    if (block >= colourKeys || firstUnit >= units) return;
    uvec4 corners = cornersOfBlock(block);
    if (corners == uvec4(ABSENT)) return;
    uvec2 range = samplesOf(colour * colourKeys + block);
    if (range.x == range.y) return;

    // The whole chunks within the range are summed already.
    uint firstChunk = (range.x + (1u << chunkBits) - 1) >> chunkBits, endChunk = max(range.y >> chunkBits, firstChunk);
    uint summed = (endChunk - firstChunk) << chunkBits;
    for (uint i = range.x; i < range.y - summed; i++) addSample(i < firstChunk << chunkBits ? i : i + summed, i - range.x);
    for (uint chunk = firstChunk; chunk < endChunk; chunk++) addCrowd(chunk);

    if (AHEAD > 0) firstUnit += prefetchCorners(mix(corners, uvec4(0), equal(corners, uvec4(ABSENT))));
    [[unroll]] for (int c = 0; c < 4; c++) {
        if (corners[c] == ABSENT) continue;
        uint at = corners[c] + firstUnit;
        [[unroll]] for (uint u = 0; u < RUN; u++) sums[u][c] += loaded(gradValue[at + own(u)]);
        [[unroll]] for (uint u = 0; u < RUN; u++) {
            if (owns(u)) gradValue[at + u] = stored(sums[u][c]);
        }
    }
}
