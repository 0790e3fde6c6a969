// Turns the sums of slopes.glsl into the gradients of the locations and the weights.
//
// Every buffer has one element for each sample, and so has the grid one thread.

#include "../include/dispatch.glsl"
#include "locate.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) writeonly buffer GradLocations { Real2 gradLocations[]; };
layout(binding = 1) writeonly buffer GradWeights { Real gradWeights[]; };
layout(binding = 2) readonly buffer Slopes { Real4 slopes[]; };
layout(binding = 3) readonly buffer Weights { Real weights[]; };

void main() {
    uint at = THREAD_ID.x;
    if (at >= count) return;
    Real4 sums = slopes[at];
    // A dead sample's weight may be NaN.
    gradLocations[at] = sums.w > 0.0 ? weights[at] * sums.xy : Real2(0.0);
    gradWeights[at] = sums.z;
}
