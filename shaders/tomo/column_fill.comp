#version 450
#extension GL_GOOGLE_include_directive : require
// Interpolates each bad column between the nearest good ones, in place.
//
// samples: (slices, angles, bins). verdicts: (slices, bins).
// A thread walks down RUN angles: x is the bin, y the run and z the slice.

#include "../include/dispatch.glsl"
#include "column.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int RUN = 64;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
};

layout(binding = 0) buffer Samples { float samples[]; };
layout(binding = 1) readonly buffer Verdicts { vec2 verdicts[]; };

const int REACH = 64;

bool isBad(int bin) {
    return verdicts[int(GROUP_ID.z) * bins + bin].IS_BAD != 0.0;
}

// stepsToGood returns the signed distance to the nearest good column in a direction, or 0 if none is in reach.
int stepsToGood(int bin, int direction, int room) {
    for (int away = 1; away <= min(room, REACH); away++) {
        if (!isBad(bin + away * direction)) {
            return away * direction;
        }
    }
    return 0;
}

void main() {
    int bin = int(THREAD_ID.x), first = int(GROUP_ID.y) * RUN;
    if (bin >= bins || !isBad(bin)) {
        return;
    }
    int left = stepsToGood(bin, -1, bin), right = stepsToGood(bin, 1, bins - 1 - bin);
    left = left == 0 ? right : left;
    right = right == 0 ? left : right;
    float share = left == right ? 0.0 : float(left) / float(left - right);
    for (int angle = first; angle < min(first + RUN, angles); angle++) {
        int at = (int(GROUP_ID.z) * angles + angle) * bins + bin;
        samples[at] = mix(samples[at + left], samples[at + right], share);
    }
}
