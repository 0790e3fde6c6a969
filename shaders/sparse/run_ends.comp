#version 450
#extension GL_GOOGLE_include_directive : require
// Writes the sum of each source whose terms lie in several runs, from those runs' ends. See runs.glsl.
//
// result: (clouds, channelCount, sourceCount). A thread takes the last source of a run, if that starts there, in a
// block of channels. x runs along the runs.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "runs.glsl"

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) readonly buffer Ends { float ends[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };

uint sourceOf(uint term) { return terms[termAt(GROUP_ID.z, term) + SOURCE]; }

bool continues(uint run) { return run < runCount && terms[termAt(GROUP_ID.z, run * RUN) + ADDS] != 0; }

void main() {
    uint run = THREAD_ID.x;
    if (!continues(run + 1)) {
        return;
    }
    uint source = sourceOf((run + 1) * RUN);
    if (run > 0 && sourceOf(run * RUN - 1) == source) {
        return;
    }
    float sum[BLOCK];
    [[unroll]] for (uint c = 0; c < BLOCK; c++) {
        sum[c] = ends[endsAt(run) + BLOCK + c];
    }
    for (run++; run < runCount && sourceOf(run * RUN) == source; run++) {
        [[unroll]] for (uint c = 0; c < BLOCK; c++) {
            sum[c] += ends[endsAt(run) + c];
        }
    }
    [[unroll]] for (uint c = 0; c < BLOCK; c++) {
        result[rowOf(c) * sourceCount + source] = sum[c];
    }
}
