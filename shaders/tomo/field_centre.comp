#version 450
#extension GL_GOOGLE_include_directive : require
// Finds what each pixel of a group of frames usually reads: the median of up to nine of them, spread evenly,
// and their median distance from it.
//
// centres: (slices, bins). frames: (slices, frameCount, bins). members: the group's frames.
// One thread for each pixel: x is its bin and y its slice.

#include "../include/dispatch.glsl"
#include "sample.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int VOTERS = 9;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint frameCount;
    uint memberCount;
};

layout(binding = 0) writeonly buffer Centres { vec2 centres[]; };
layout(binding = 1) readonly buffer Frames { float frames[]; };
layout(binding = 2) readonly buffer Members { uint members[]; };

// ranked returns the value that has the given place, from 0, in rising order.
float ranked(float values[VOTERS], int place) {
    float found = -LARGEST;
    for (int i = 0; i < VOTERS; i++) {
        int below = 0;
        for (int j = 0; j < VOTERS; j++) {
            below += int(values[j] < values[i]);
        }
        found = below <= place ? max(found, values[i]) : found;
    }
    return found;
}

void main() {
    uint bin = THREAD_ID.x, slice = GROUP_ID.y;
    if (bin >= bins) {
        return;
    }
    float values[VOTERS];
    for (int i = 0; i < VOTERS; i++) {
        uint frame = members[(2 * i + 1) * memberCount / (2 * VOTERS)];
        float value = frames[(slice * frameCount + frame) * bins + bin];
        values[i] = inRange(value) ? value : LARGEST;
    }
    float centre = ranked(values, (VOTERS - 1) / 2); // of two the lower, since faults add counts
    for (int i = 0; i < VOTERS; i++) {
        values[i] = abs(values[i] - centre);
    }
    centres[slice * bins + bin] = vec2(centre, ranked(values, VOTERS / 2));
}
