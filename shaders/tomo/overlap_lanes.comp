#version 450
#extension GL_GOOGLE_include_directive : require
// overlap.comp with lavapipe's vector loads and stores: see ../include/lanes.glsl. It writes the zeros too.
//
// wide: (rows, wideBins), where rows is a multiple of 4 and wideBins at least SPAN. narrow: (rows, bins).
// shift: one float, added to the axis.
// Each group makes SPAN consecutive floats of wide, which lie in one row or two.

#include "../include/dispatch.glsl"
#include "../include/lanes.glsl"
#include "overlap.glsl"

layout(local_size_x = LANES) in;

layout(binding = 0) writeonly buffer Wide { u64vec2 wide[]; };

const uint SPAN = 256;

DEFINE_RUN_LOAD(narrowRun, float, narrow, 4)

void main() {
    uint start = min(GROUP_ID.x * SPAN, rows * wideBins - SPAN); // the last group repeats some of its neighbour's work
    uint row = start / wideBins, firstColumn = start - row * wideBins + LANE;
    float centre = axis + shift;
    [[unroll]] for (uint i = 0; i < SPAN; i += LANES) {
        bool nextRow = firstColumn + i >= wideBins;
        int bin = int(firstColumn + i - (nextRow ? wideBins : 0) - before);
        int nearest = clamp(bin, 0, int(bins) - 1);
        uint index = row * bins + (nextRow ? bins : 0) + nearest;
        uint first = min(subgroupBroadcast(index, 0), rows * bins - LANES);
        float weighed = weightAt(float(bin), centre) * subgroupShuffle(narrowRun(first), index - first);
        float value = bin == nearest ? weighed : 0.0;
        STORE_FLOAT_RUN(wide, (start + i) / 4, value)
    }
}
