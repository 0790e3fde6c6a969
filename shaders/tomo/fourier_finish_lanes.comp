#version 450
#extension GL_GOOGLE_include_directive : require
// fourier_finish.comp with lavapipe's vector loads, for an even height, and a width and first column that are multiples
// of LANES. A group makes RUN * LANES pixels of a pair's rows, and the last group some of them again.

#include "../include/lanes.glsl"
#include "fourier_finish.glsl"

const uint RUN = 8;
layout(local_size_x = LANES) in;

layout(binding = 0) writeonly buffer Slices { u64vec2 sliceQuads[]; };
layout(binding = 1) readonly buffer Lines { uint64_t lines[]; };
layout(binding = 2) readonly buffer ColumnGains { uint64_t columnGains[]; };

DEFINE_RUN_LOAD(lineRun, uint64_t, lines, 8)
DEFINE_RUN_LOAD(gainRun, uint64_t, columnGains, 8)

void store(uint column, uint row, float value) {
    value = finished(int(column + LANE), int(row), value);
    STORE_FLOAT_RUN(sliceQuads, ((GROUP_ID.z * size.y + row) * size.x + column) / 4, value)
}

void main() {
    uint pair = GROUP_ID.y, start = (GROUP_ID.z * (size.y / 2) + pair) * lineLength;
    [[unroll]] for (uint i = 0; i < RUN; i++) {
        uint column = min((GROUP_ID.x * RUN + i) * LANES, size.x - LANES);
        complex both = times(complexOf(lineRun(start + pointOf(int(column)))), complexOf(gainRun(column)));
        store(column, 2 * pair, both.x);
        store(column, 2 * pair + 1, both.y);
    }
}
