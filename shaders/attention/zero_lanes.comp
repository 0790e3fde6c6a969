#version 450
#extension GL_GOOGLE_include_directive : require
// Clears the value gradient on every core, where lavapipe's own fill would use one: see ../include/lanes.glsl.
//
// units: at least RUN, of LANES floats each. A group is one subgroup, and clears a run. The last run overlaps the one before.

#include "../include/dispatch.glsl"
#include "../include/lanes.glsl"

layout(local_size_x = LANES) in;

const uint RUN = 256;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) writeonly buffer Units { u64vec4 units[]; };

void main() {
    uint first = min(GROUP_ID.x * RUN, count - RUN) & (1u << 25) - 1;
    [[unroll]] for (uint i = 0; i < RUN; i++) units[first + i] = u64vec4(0);
}
