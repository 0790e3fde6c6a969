#version 450
#extension GL_GOOGLE_include_directive : require
// Weighs each row of a full turn for its overlap with the opposite row, and sets it among zeros in a wider one.
//
// wide: (rows, wideBins), which holds the zeros already. narrow: (rows, bins).
// shift: one float, added to the axis.
// x is a bin of the detector, and each group along y takes ROWS of them, which share their weights.

#include "../include/dispatch.glsl"
#include "overlap.glsl"

layout(local_size_x = 128) in;

layout(binding = 0) buffer Wide { float wide[]; };

const uint ROWS = 16;

void main() {
    uint bin = THREAD_ID.x;
    if (bin >= bins) {
        return;
    }
    float weight = weightAt(float(bin), axis + shift);
    for (uint row = GROUP_ID.y * ROWS; row < min((GROUP_ID.y + 1) * ROWS, rows); row++) {
        wide[row * wideBins + before + bin] = weight * narrow[row * bins + bin];
    }
}
