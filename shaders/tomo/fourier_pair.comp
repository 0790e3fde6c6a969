#version 450
#extension GL_GOOGLE_include_directive : require
// Crops a band, whose columns have been transformed, to the slice's rows and transposes it. The rows will come
// out real, so two of them share a complex line, whose negative frequencies follow from the positive ones.
//
// lines: (slices, pairs, size.x). band: (slices, columns, size.y), from firstColumn on.
// A thread moves TILE columns of one pair. x runs across columns, y over pairs and z over slices, and the
// group's shape has a warp read and write whole cache lines with no shared memory.

#include "fourier_pair.glsl"

layout(local_size_x = 4, local_size_y = 32) in;

layout(binding = 0) writeonly buffer Lines { complex lines[]; };
layout(binding = 1) readonly buffer Band { complex band[]; };

void main() {
    int column = int(THREAD_ID.x) * TILE, pair = int(THREAD_ID.y), slice = int(GROUP_ID.z);
    if (column >= columns || pair >= pairs) {
        return;
    }
    complex upper[TILE], lower[TILE];
    [[unroll]] for (int i = 0; i < TILE; i++) {
        int start = (slice * columns + column + i) * size.y;
        upper[i] = band[start + wrapped(firstRow + 2 * pair)];
        lower[i] = band[start + wrapped(firstRow + 2 * pair + 1)];
    }
    int start = (slice * pairs + pair) * size.x, u = firstColumn + column;
    [[unroll]] for (int i = 0; i < TILE; i++) {
        lines[start + u + i] = upper[i] - timesMinusI(lower[i]);
    }
    [[unroll]] for (int i = 0; i < TILE; i++) {
        lines[start + size.x - 1 - u - i] = conjugate(upper[i] + timesMinusI(lower[i]));
    }
}
