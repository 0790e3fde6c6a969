#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Takes the median of equal ranks across neighbouring columns, and puts it where that rank came from.
//
// sorted, order: (columns, angles), for a band of the detector from firstColumn on.
// smoothed: the same band without its halo. One thread for each of its samples: x is the rank and y the column.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int WINDOW = 21;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int angles;
    int bins;
    int firstColumn;
    int halo; // columns before those of smoothed
};

layout(binding = 0) writeonly buffer Smoothed { float smoothed[]; };
layout(binding = 1) readonly buffer Sorted { float sorted[]; };
layout(binding = 2) readonly buffer Order { uint order[]; };

// The detector is mirrored at its ends. The window is no wider than it, so once is enough.
float neighbour(int column, int i, int rank) {
    int bin = firstColumn + column + i - WINDOW / 2;
    bin = bin < 0 ? -1 - bin : min(bin, 2 * bins - 1 - bin);
    return sorted[(bin - firstColumn) * angles + rank];
}

void main() {
    int rank = int(THREAD_ID.x), column = halo + int(GROUP_ID.y);
    if (rank >= angles) {
        return;
    }
    // The least half of the window is kept in order, in registers, and ends with the median.
    float least[WINDOW / 2 + 1];
    [[unroll]] for (int j = 0; j <= WINDOW / 2; j++) {
        least[j] = 3.4028234e38;
    }
    for (int i = 0; i < WINDOW; i++) {
        float value = neighbour(column, i, rank);
        [[unroll]] for (int j = 0; j <= WINDOW / 2; j++) {
            float lower = min(value, least[j]);
            value = max(value, least[j]);
            least[j] = lower;
        }
    }
    smoothed[int(order[column * angles + rank]) - halo * angles] = least[WINDOW / 2];
}
