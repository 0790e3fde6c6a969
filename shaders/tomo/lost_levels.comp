#version 450
#extension GL_GOOGLE_include_directive : require
// Measures each row of a run of angles at up to 128 bins, spread evenly: its mean above the dark level, and its
// noise as the mean step to the next bin. What is not finite counts as dark.
//
// levels: (slices, 2, allAngles), of which the run starts at firstAngle. counts: (slices, angles, bins).
// darks: (slices, bins). One thread for each row: x is its angle and y its slice.

#include "../include/dispatch.glsl"
#include "sample.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint angles;
    uint firstAngle;
    uint allAngles;
    bool hasDarks;
};

layout(binding = 0) buffer Levels { float levels[]; };
layout(binding = 1) readonly buffer Counts { float counts[]; };
layout(binding = 2) readonly buffer Darks { float darks[]; };

const uint PROBES = 128;

float signalAt(uint angle, uint slice, uint bin) {
    float signal = counts[(slice * angles + angle) * bins + bin] - (hasDarks ? darks[slice * bins + bin] : 0.0);
    return inRange(signal) ? signal : 0.0;
}

void main() {
    uint angle = THREAD_ID.x, slice = GROUP_ID.y, probes = min(PROBES, bins);
    if (angle >= angles) {
        return;
    }
    float level = 0.0, noise = 0.0;
    for (uint i = 0; i < probes; i++) {
        uint bin = (2 * i + 1) * bins / (2 * probes);
        float signal = signalAt(angle, slice, bin);
        level += signal;
        noise += abs(signalAt(angle, slice, min(bin + 1, bins - 1)) - signal);
    }
    uint at = 2 * slice * allAngles + firstAngle + angle;
    levels[at] = level / float(probes);
    levels[at + allAngles] = noise / float(probes);
}
