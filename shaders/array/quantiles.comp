#version 450
#extension GL_GOOGLE_include_directive : require
// Finds the values below which given fractions of a histogram lie, taking each bin's as evenly spread.
//
// below: the count before each of the bins, and then the total. bounds: the low and high ends.
// One thread for each fraction.

#include "../include/dispatch.glsl"
#include "bits.glsl"

layout(local_size_x = 8) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uint bins;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Below { uint below[]; };
layout(binding = 2) readonly buffer Bounds { float bounds[]; };
layout(binding = 3) readonly buffer Fractions { float fractions[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i >= count) {
        return;
    }
    uint total = below[bins];
    if (total == 0) {
        dst[i] = QUIET_NAN;
        return;
    }
    bool whole = fractions[i] == 1; // a large total is no float
    float wanted = fractions[i] * float(total);
    uint rank = whole ? total : clamp(uint(ceil(wanted)), 1u, total);

    uint bin = 0, end = bins; // below[bin] < rank <= below[end]
    while (end - bin > 1) {
        uint middle = (bin + end) / 2;
        bool reached = below[middle] >= rank;
        bin = reached ? bin : middle;
        end = reached ? middle : end;
    }
    float within = whole ? 1 : clamp((wanted - float(below[bin])) / float(below[end] - below[bin]), 0, 1);
    float share = (float(bin) + within) / float(bins);
    precise float value = (1 - share) * bounds[0] + share * bounds[1]; // their difference could overflow
    dst[i] = floatBitsToUint(clamp(value, bounds[0], bounds[1]));
}
