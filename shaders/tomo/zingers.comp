#version 450
#extension GL_GOOGLE_include_directive : require
// Replaces each zinger by the median of its four nearest neighbours.
//
// samples: (slices, angles, bins), with at least three angles. cleaned: its angles [from, to).
// A thread walks down RUN angles: x is the bin, y the run and z the slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int RUN = 16;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
    int from;
    int to;
    float margin;
};

layout(binding = 0) writeonly buffer Cleaned { float cleaned[]; };
layout(binding = 1) readonly buffer Samples { float samples[]; };
layout(binding = 2) buffer Tally { uint replaced; };

#include "zinger.glsl"

// In place of a projection beyond the scan's end, the second one inside serves.
int rowOf(int angle) {
    return (int(GROUP_ID.z) * angles + (angle < 0 ? 2 : angle < angles ? angle : angles - 3)) * bins;
}

void main() {
    int bin = int(THREAD_ID.x), first = from + int(GROUP_ID.y) * RUN;
    if (bin >= bins) {
        return;
    }
    uint count = 0;
    vec3 before = threeAt(rowOf(first - 1), bin), own = threeAt(rowOf(first), bin);
    for (int angle = first; angle < min(first + RUN, to); angle++) {
        ivec3 rows = ivec3(rowOf(angle - 1), rowOf(angle), rowOf(angle + 1));
        vec3 after = threeAt(rows.z, bin);
        float value = own.y, level = secondBrightest(before, after);
        if (confirm(level - value > margin, value, level, margin, rows, bin)) {
            vec4 near = max(vec4(own.xz, before.y, after.y), level); // a brighter one is a zinger too
            value = 0.5 * (max(min(near.x, near.y), min(near.z, near.w)) + min(max(near.x, near.y), max(near.z, near.w)));
            count++;
        }
        cleaned[(int(GROUP_ID.z) * (to - from) + angle - from) * bins + bin] = value;
        before = own;
        own = after;
    }
    if (count > 0) {
        atomicAdd(replaced, count);
    }
}
