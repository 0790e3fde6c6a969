// Backprojection for hardware GPUs, and for any device without shuffles. Buffers are as in backproject.glsl.
// The including file defines Stack, which holds one number for each of the DEPTH slices done at once.
//
// A group owns a tile of TILE x TILE pixels in DEPTH slices, with z along the stacks. It is 16 threads wide, and a
// thread's pixels lie a group's width and height apart, so stores are coalesced and neighbouring threads read
// neighbouring cells, which shared memory serves without conflicts. The windows of BATCH angles at a time are
// staged there as a middle value and a rise for each cell, zero off the detector: the inner loop tests nothing.

#include "backproject.glsl"

layout(local_size_x = 16, local_size_y_id = 0) in;
layout(constant_id = 0) const int GROUP_HEIGHT = 16; // 8 or 16
layout(constant_id = 1) const int TILE = 32;         // 16, 32 or 64

const int THREADS = 16 * GROUP_HEIGHT;
const int ACROSS = TILE / 16;
const int PIXELS = TILE * TILE / THREADS; // of one thread
const int CELLS = TILE * 3 / 2;       // more than the tile's diagonal spans
const int BATCH = DEPTH == 1 ? 16 : 8;
const int ROUND = 128;                // angles whose windows are worked out together, one to a thread

shared Window windows[ROUND];
shared Stack values[BATCH * CELLS];
shared Stack rises[BATCH * CELLS];

Stack stackAt(int slice, int angle, int bin) {
#if DEPTH == 1
    return binAt(rowStart(slice, angle), bin);
#else
    return vec4(binAt(rowStart(slice, angle), bin), binAt(rowStart(slice + 1, angle), bin),
                binAt(rowStart(slice + 2, angle), bin), binAt(rowStart(slice + 3, angle), bin));
#endif
}

void stage(int slice, int firstOfBatch, int count) {
    for (int i = int(gl_LocalInvocationIndex); i < count * CELLS; i += THREADS) {
        int angle = firstOfBatch + i / CELLS;
        int cell = windows[angle % ROUND].firstCell + i % CELLS;
        Stack value = Stack(0.0);
        Stack next = Stack(0.0);
        if (onDetector(cell)) {
            value = stackAt(slice, angle, cell);
            next = stackAt(slice, angle, cell + 1);
        }
        values[i] = fma(next - value, Stack(MIDDLE), value);
        rises[i] = next - value;
    }
}

void main() {
    int thread = int(gl_LocalInvocationIndex);
    ivec2 tile = ivec2(GROUP_ID.xy) * TILE;
    ivec2 place = ivec2(gl_LocalInvocationID.xy);
    int slice = firstSlice + int(GROUP_ID.z) * DEPTH;
    int count = anglesOf(tile, TILE);

    Stack sums[PIXELS];
    [[unroll]] for (int p = 0; p < PIXELS; p++) {
        sums[p] = Stack(0.0);
    }

    for (int first = 0; first < count; first += BATCH) {
        if (first % ROUND == 0) {
            if (thread < min(ROUND, count - first)) {
                windows[thread] = windowOf(first + thread, tile, TILE);
            }
            barrier();
        }
        int inBatch = min(BATCH, count - first);
        stage(slice, first, inBatch);
        barrier();

        for (int k = 0; k < inBatch; k++) {
            Window window = windows[first % ROUND + k];
            float own = window.start + dot(vec2(place), window.slope);
            [[unroll]] for (int p = 0; p < PIXELS; p++) {
                float coordinate = own + dot(vec2(p % ACROSS * 16, p / ACROSS * GROUP_HEIGHT), window.slope);
                precise float rounded = coordinate + ROUNDER;
                precise float fraction = coordinate - (rounded - ROUNDER);
                int at = k * CELLS + (floatBitsToInt(rounded) - floatBitsToInt(ROUNDER));
                sums[p] += fma(rises[at], Stack(fraction), values[at]);
            }
        }
        barrier();
    }

    [[unroll]] for (int p = 0; p < PIXELS; p++) {
        ivec2 pixel = tile + place + ivec2(p % ACROSS * 16, p / ACROSS * GROUP_HEIGHT);
#if DEPTH == 1
        store(slice, pixel, sums[p]);
#else
        [[unroll]] for (int s = 0; s < DEPTH; s++) {
            store(slice + s, pixel, sums[p][s]);
        }
#endif
    }
}
