#version 450
#extension GL_GOOGLE_include_directive : require
// Gathers the rows that some slices see at some angles, for the kernels of beam.glsl.
//
// rows:   rowCount sinograms that are rowStride apart, with the first angle to take at offset.
// packed: an image for each angle, with BORDER columns of zeros at each end. Rows beyond those given repeat the edge.
// One thread for each element: x is its column, y its row from firstPacked on, and z its angle.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int offset;
    int rowStride;
    int rowCount;
    int firstRow; // of rows, that firstPacked takes; it may be negative
    int firstPacked;
    int packedRows;
    int columnStep; // in packed
    int pairStep;   // from a row to the next but one
    int oddStep;    // from an even row to the next
};

layout(binding = 0) writeonly buffer Packed { float packed[]; };
layout(binding = 1) readonly buffer Rows { float rows[]; };

const int BORDER = 2;

void main() {
    int column = int(THREAD_ID.x), angle = int(GROUP_ID.z), columns = bins + 2 * BORDER;
    if (column >= columns) {
        return;
    }
    int row = clamp(firstRow + int(GROUP_ID.y), 0, rowCount - 1), to = firstPacked + int(GROUP_ID.y);
    float value = 0.0;
    if (uint(column - BORDER) < uint(bins)) {
        value = rows[offset + row * rowStride + angle * bins + column - BORDER];
    }
    packed[angle * packedRows * columns + column * columnStep + (to >> 1) * pairStep + (to & 1) * oddStep] = value;
}
