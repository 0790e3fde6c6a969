#version 450
#extension GL_GOOGLE_include_directive : require
// Replaces each BAD sample from its neighbours, and takes the negative logarithm.
//
// sinograms, samples: (slices, angles, bins). One thread for each sample: x is its bin and y its angle.
// tally: the samples that were replaced, and those among them that had no neighbour.

#include "../include/dispatch.glsl"
#include "sample.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
    bool takeLog;
};

layout(binding = 0) writeonly buffer Sinograms { float sinograms[]; };
layout(binding = 1) readonly buffer Samples { float samples[]; };
layout(binding = 2) buffer Tally { uint replaced, isolated; };

const int ANGLE_REACH = 4;

// nearest returns the first good sample within reach steps, and its distance, which is 0 if there is none.
// Its stride grows past 16 steps, so that crossing the widest row takes about 150.
vec2 nearest(int at, int step, int reach) {
    for (int away = 1; away <= reach; away += 1 + away / 16) {
        float value = samples[at + away * step];
        if (inRange(value)) {
            return vec2(value, away);
        }
    }
    return vec2(BAD, 0.0);
}

float between(vec2 a, vec2 b) {
    if (a.y == 0.0 || b.y == 0.0) {
        return a.y == 0.0 ? b.x : a.x;
    }
    return mix(a.x, b.x, a.y / (a.y + b.y));
}

void main() {
    int bin = int(THREAD_ID.x), angle = int(GROUP_ID.y);
    if (bin >= bins) {
        return;
    }
    int at = (int(GROUP_ID.z) * angles + angle) * bins + bin;
    float value = samples[at];
    if (!inRange(value)) {
        atomicAdd(replaced, 1);
        value = between(nearest(at, -1, bin), nearest(at, 1, bins - 1 - bin));
        if (!inRange(value)) { // a lost frame
            value = between(nearest(at, -bins, min(angle, ANGLE_REACH)), nearest(at, bins, min(angles - 1 - angle, ANGLE_REACH)));
        }
        if (!inRange(value)) {
            atomicAdd(isolated, 1);
            value = takeLog ? 1.0 : 0.0;
        }
    }
    sinograms[at] = takeLog ? -log(value) : value;
}
