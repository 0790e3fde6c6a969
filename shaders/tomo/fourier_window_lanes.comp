#version 450
#extension GL_GOOGLE_include_directive : require
// fourier_window.comp with lavapipe's vector loads, for LANES bins or more and a period that is a multiple of 2 * LANES.
// A group makes RUN * LANES points of a window, and the last group some of them again.

#include "../include/lanes.glsl"
#include "fourier_window.glsl"

const uint RUN = 8;
layout(local_size_x = LANES) in;

layout(binding = 0) writeonly buffer Windows { u64vec2 windowPairs[]; };

DEFINE_RUN_LOAD(rowsRun, float, rows, 4)

float sampleRun(int angle, int firstBin) {
    int first = clamp(firstBin, 0, bins - int(LANES)), bin = firstBin + int(LANE);
    return weighed(subgroupShuffle(rowsRun(rowStart(angle) + first), clamp(bin, 0, bins - 1) - first), bin);
}

void main() {
    Pair pair = ownPair();
    uint first = min(GROUP_ID.x * RUN * LANES, period - RUN * LANES);
    [[unroll]] for (uint i = 0; i < RUN; i++) {
        int at = int(first + i * LANES);
        ivec2 bin = pair.feet + offsetOf(at);
        complex value = complex(sampleRun(pair.angles.x, bin.x), sampleRun(pair.angles.y, bin.y));
        STORE_COMPLEX_RUN(windowPairs, uint(pair.start + at) / 2, value)
    }
}
