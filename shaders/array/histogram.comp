#version 450
#extension GL_GOOGLE_include_directive : require
// Adds floats to the counts of equal bins.
//
// src: count floats. bounds: the low and high ends. A group takes a tile, and counts it in shared memory
// if that can hold the bins.

#include "../include/dispatch.glsl"
#include "interval.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SHARED_BINS = 1;
layout(constant_id = 2) const bool SHARED = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint tileSize;
    uint count;
    uint bins;
};

layout(binding = 0) buffer Counts { uint counts[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };
layout(binding = 2) readonly buffer Bounds { uint bounds[]; };

shared uint tileCounts[SHARED_BINS];

// Division may be some ulps off, so it gives only a guess. Products settle that, and they are equal on an edge.
uint binOf(float offset, float span, float perUnit, float binCount) {
    float guess = floor(offset * perUnit);
    precise float place = offset * binCount, lower = guess * span, upper = (guess + 1) * span;
    guess += float(all(bvec2(place >= upper, span > 0))) - float(place < lower);
    return uint(clamp(int(guess), 0, int(bins) - 1));
}

void main() {
    uint thread = gl_LocalInvocationIndex, group = gl_WorkGroupSize.x;
    if (SHARED) {
        for (uint bin = thread; bin < bins; bin += group) {
            tileCounts[bin] = 0;
        }
        barrier();
    }
    Interval range = intervalOf(bounds[0], bounds[1]);
    float binCount = float(bins), perUnit = range.span > 0 ? binCount / range.span : 0;
    uint first = GROUP_ID.x * tileSize, end = range.finite ? min(first + tileSize, count) : 0;
    for (uint i = first + thread; i < end; i += group) {
        uint bits = src[i];
        float value = uintBitsToFloat(bits);
        bool inside = all(bvec3(isFinite(bits), value >= range.low, value <= range.high)); // && would branch
        uint bin = binOf(offsetIn(range, value), range.span, perUnit, binCount);
        if (inside) {
            if (SHARED) {
                atomicAdd(tileCounts[bin], 1);
            } else {
                atomicAdd(counts[bin], 1);
            }
        }
    }
    if (SHARED) {
        barrier();
        for (uint bin = thread; bin < bins; bin += group) {
            if (tileCounts[bin] != 0) {
                atomicAdd(counts[bin], tileCounts[bin]);
            }
        }
    }
}
