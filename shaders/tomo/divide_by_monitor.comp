#version 450
#extension GL_GOOGLE_include_directive : require
// Gives each frame the counts that a beam of strength 1 would have: dark + (counts - dark) * gain, where the gain is
// the reciprocal of the frame's own strength.
//
// dst, counts: (slices, frames, bins), and may be the same. darks: (slices, bins). gains: one for each frame of the
// whole scan, of which these start at firstFrame. One thread for each sample: x is its bin, y its frame, z its slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint frames;
    uint firstFrame;
    bool hasDarks;
};

layout(binding = 0) writeonly buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Counts { float counts[]; };
layout(binding = 2) readonly buffer Darks { float darks[]; };
layout(binding = 3) readonly buffer Gains { float gains[]; };

void main() {
    uint bin = THREAD_ID.x, frame = GROUP_ID.y, slice = GROUP_ID.z;
    if (bin >= bins) {
        return;
    }
    float dark = hasDarks ? darks[slice * bins + bin] : 0.0;
    uint at = (slice * frames + frame) * bins + bin;
    dst[at] = dark + (counts[at] - dark) * gains[firstFrame + frame];
}
