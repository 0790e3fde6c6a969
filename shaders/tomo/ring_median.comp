#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Takes the median of equal ranks across neighbouring columns, and puts it where that rank came from.
//
// sorted: (sinograms, columns, angles), for a band of the detector from firstColumn on.
// smoothed: the same band without its halo, which is the bins [from, to).
// A thread slides along RUN bins, with its window in order in registers: x is the rank, y the run and z the sinogram.

#include "../include/dispatch.glsl"
#include "ring_sort.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int WINDOW = 21;
layout(constant_id = 1) const int RUN = 64;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int angles;
    int bins;
    int firstColumn;
    int from;
    int to;
};

layout(binding = 0) writeonly buffer Smoothed { uint smoothed[]; };
layout(binding = 1) readonly buffer Sorted { uvec2 sorted[]; };

const int REACH = WINDOW / 2;

// The detector is mirrored at its ends. The window is no wider than it, so once is enough.
int placeOf(int bin) {
    bin = bin < 0 ? -1 - bin : min(bin, 2 * bins - 1 - bin);
    return (int(GROUP_ID.z) * bins + bin - firstColumn) * angles + int(THREAD_ID.x);
}

void main() {
    if (THREAD_ID.x >= angles) {
        return;
    }
    int first = from + int(GROUP_ID.y) * RUN, end = min(first + RUN, to);
    uint window[WINDOW + 1]; // the last stays NO_KEY
    [[unroll]] for (int i = 0; i <= WINDOW; i++) {
        window[i] = NO_KEY;
    }
    for (int bin = first - 2 * REACH; bin < end; bin++) {
        uint entering = sorted[placeOf(bin + REACH)].x;
        uint leaving = mix(NO_KEY, sorted[placeOf(max(bin - 1, first) - REACH)].x, bin > first);
        uint below = 0;
        [[unroll]] for (int i = 0; i < WINDOW; i++) {
            uint staying = mix(window[i + 1], window[i], window[i] < leaving);
            window[i] = max(below, min(staying, entering));
            below = staying;
        }
        if (bin >= first) {
            int angle = int(sorted[placeOf(bin)].y);
            smoothed[(int(GROUP_ID.z) * bins + bin - from) * angles + angle] = wordOf(window[REACH]);
        }
    }
}
