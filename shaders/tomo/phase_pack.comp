#version 450
#extension GL_GOOGLE_include_directive : require
// Turns line integrals into transmissions, and packs two projections into one complex one, padded by its edges.
//
// lines: (rows, pairs, width), from firstRow on. integrals: those rows, rowStride apart, each of (angles, bins).
// A thread takes RUN points, a group's width apart: x is the first, y the pair and z the row.

#include "../include/dispatch.glsl"
#include "phase.glsl"

layout(binding = 0) buffer Lines { vec2 lines[]; };
layout(binding = 1) readonly buffer Integrals { float integrals[]; };

void main() {
    int line = lineStart(), row = rowStart(), second = hasSecond() ? bins : 0;
    for (int i = 0, x = firstPoint(); i < RUN && x < width; i++, x += THREADS) {
        // The padding follows the row. Its first half continues the right end, and the rest wraps round to the left.
        int bin = x < (width + bins) / 2 ? min(x, bins - 1) : 0;
        vec2 depths = vec2(integrals[row + bin], integrals[row + second + bin]);
        lines[line + x] = exp(-clamp(depths, -60.0, 60.0));
    }
}
