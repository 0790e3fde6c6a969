#version 450
#extension GL_GOOGLE_include_directive : require
// Averages each pixel over a group of frames, leaving out values that are far from its centre.
//
// means: (slices, bins), with rows meanStride apart. frames: (slices, frameCount, bins).
// work: the group's frames, then field_centre's output as bits. outliers: counts what was left out.
// One thread for each pixel: x is its bin and y its slice.

#include "../include/dispatch.glsl"
#include "sample.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int frameCount;
    int memberCount;
    int firstCentre; // in work
    int firstMean;
    int meanStride;
    float tolerance;
    bool robust;
};

layout(binding = 0) buffer Means { float means[]; };
layout(binding = 1) readonly buffer Frames { float frames[]; };
layout(binding = 2) readonly buffer Work { uint work[]; };
layout(binding = 3) buffer Outliers { uint outliers; };

const int NEIGHBOURS = 8; // on each side
const float SPREADS = 16.0;

float centreAt(int pixel) { return uintBitsToFloat(work[firstCentre + 2 * pixel]); }
float spreadAt(int pixel) { return uintBitsToFloat(work[firstCentre + 2 * pixel + 1]); }

// A few frames say little about one pixel's noise, so its neighbours have a say. Of two frames, the pixel's own
// spread would be the outlier itself.
float limitAt(int slice, int bin) {
    int from = max(bin - NEIGHBOURS, 0), to = min(bin + NEIGHBOURS, bins - 1);
    float sum = 0.0;
    for (int away = -NEIGHBOURS; away <= NEIGHBOURS; away++) {
        int x = clamp(bin + away, from, to);
        sum += away != 0 && x == bin + away ? spreadAt(slice * bins + x) : 0.0;
    }
    float own = memberCount > 2 || from == to ? spreadAt(slice * bins + bin) : 0.0;
    return max(tolerance, SPREADS * max(own, sum / float(max(to - from, 1))));
}

// The median of three frames, since one alone may be an outlier.
float roughCentre(int start) {
    float first = frames[start + int(work[0]) * bins], last = frames[start + int(work[memberCount - 1]) * bins];
    return clamp(frames[start + int(work[memberCount / 2]) * bins], min(first, last), max(first, last));
}

void main() {
    int bin = int(THREAD_ID.x), slice = int(GROUP_ID.y);
    if (bin >= bins) {
        return;
    }
    int start = slice * frameCount * bins + bin;
    // Summing differences from the centre keeps float32's digits.
    float centre = robust ? centreAt(slice * bins + bin) : roughCentre(start);
    float limit = robust ? limitAt(slice, bin) : 0.0;
    float sum = 0.0;
    int used = 0;
    for (int i = 0; i < memberCount; i++) {
        float value = frames[start + int(work[i]) * bins];
        bool keep = !robust || inRange(value) && abs(value - centre) <= limit;
        sum += keep ? value - centre : 0.0;
        used += int(keep);
    }
    if (used < memberCount) {
        atomicAdd(outliers, uint(memberCount - used));
    }
    bool known = !robust || used > 0 && centre < LARGEST;
    // The total of integer counts is exact, so their mean is rounded only once.
    means[firstMean + slice * meanStride + bin] = known ? (centre * float(used) + sum) / float(used) : BAD;
}
