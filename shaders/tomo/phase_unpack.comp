#version 450
#extension GL_GOOGLE_include_directive : require
// Undoes phase_pack.comp: it crops each complex line, and takes the negative logarithm of its two parts.
//
// Buffers and threads are as there.

#include "../include/dispatch.glsl"
#include "phase.glsl"

layout(binding = 0) buffer Integrals { float integrals[]; };
layout(binding = 1) readonly buffer Lines { vec2 lines[]; };

// A transmission below this is the transforms' rounding, and may be negative.
const float DARKEST = 1e-6;

void main() {
    int line = lineStart(), row = rowStart();
    for (int i = 0, x = firstPoint(); i < RUN && x < bins; i++, x += THREADS) {
        vec2 depths = -log(max(lines[line + x], DARKEST));
        integrals[row + x] = depths.x;
        if (hasSecond()) {
            integrals[row + bins + x] = depths.y;
        }
    }
}
