#version 450
#extension GL_GOOGLE_include_directive : require
// One level of a sum, or a maximum, over each problem's items. Its order does not depend on the number of problems.
//
// a, b: (items, problems). dst: (outputs, problems). One thread for each element of dst, which takes RUN items that are
// spacing apart, so that neighbouring threads read neighbouring items.

#include "solver.glsl"

layout(local_size_x = 64) in;

const int PLAIN = 0;
const int PRODUCT = 1; // of a and b, where a is measured
const int LARGEST = 2; // magnitude, in place of a sum
const int BEND = 3;    // the magnitude of the second difference along each row of bins
layout(constant_id = 0) const int TERM = 0;

const uint RUN = 64;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint items;
    uint outputs;
    uint problems;
    uint spacing;
    uint bins;  // for BEND, a is (angles, bins, depth)
    uint depth;
};

layout(binding = 0) writeonly buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };

float bendAt(uint i) {
    uint bin = i / depth % bins;
    if (bin == 0 || bin == bins - 1) {
        return 0.0;
    }
    vec3 near = vec3(a[i - depth], a[i], a[i + depth]);
    bool measured = isMeasured(near.x) && isMeasured(near.y) && isMeasured(near.z);
    return measured ? abs(near.x - 2.0 * near.y + near.z) : 0.0;
}

float termAt(uint i) {
    if (TERM == BEND) {
        return bendAt(i);
    }
    float value = a[i];
    if (TERM == PLAIN) {
        return value;
    }
    float term = TERM == PRODUCT ? value * b[i] : abs(value);
    return isMeasured(value) ? term : 0.0;
}

void main() {
    uint own = THREAD_ID.x / problems, problem = THREAD_ID.x % problems;
    if (own >= outputs) {
        return;
    }
    uint first = own / spacing * spacing * RUN + own % spacing;
    float total = 0.0;
    for (uint item = first; item < min(first + RUN * spacing, items); item += spacing) {
        float term = termAt(item * problems + problem);
        total = TERM == LARGEST ? max(total, term) : total + term;
    }
    dst[THREAD_ID.x] = total;
}
