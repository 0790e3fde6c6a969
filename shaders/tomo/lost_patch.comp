#version 450
#extension GL_GOOGLE_include_directive : require
// Copies over each lost row of one run of angles the row that stands in for it, if that is in another run.
// The two may be the same, since no row that is read is written.
//
// dst: (slices, dstRun.y, bins). src: (slices, srcRun.y, bins). sources: (slices, allAngles).
// One group for each row of dst: y is its angle and z its slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 32) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uvec2 dstRun; // the first angle, and how many
    uvec2 srcRun;
    uint allAngles;
};

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };
layout(binding = 2) readonly buffer Sources { uint sources[]; };

void main() {
    uint slice = GROUP_ID.z, own = dstRun.x + GROUP_ID.y, source = sources[slice * allAngles + own];
    if (source == own || source - srcRun.x >= srcRun.y) {
        return;
    }
    uint to = (slice * dstRun.y + GROUP_ID.y) * bins, from = (slice * srcRun.y + source - srcRun.x) * bins;
    for (uint bin = gl_LocalInvocationIndex; bin < bins; bin += gl_WorkGroupSize.x) {
        dst[to + bin] = src[from + bin];
    }
}
