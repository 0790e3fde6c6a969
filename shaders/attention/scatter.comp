#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_float : require
// Adds one pass's share to the value gradient, with the device's float atomics. A unit is one channel.
//
// gradValue: (batch, pixels, heads, units). locations and weights: (rows, rowSamples). gradOutput: (rows, units).
// A team of threads along x for each row and one thread for each channel, so that a team's additions fall
// in one cache line. y steps through the channels when there are more than a team has threads.

#include "pass.glsl"

layout(constant_id = 0) const uint TEAM = 1;

layout(binding = 0) buffer GradValue { float gradValue[]; };
layout(binding = 1) readonly buffer Locations { vec2 locations[]; };
layout(binding = 2) readonly buffer Weights { float weights[]; };
layout(binding = 3) readonly buffer GradOutput { float gradOutput[]; };

uint channel;
float gradient;

void visit(uvec4 corners, vec4 factors) {
    [[unroll]] for (int c = 0; c < 4; c++) {
        if (corners[c] != ABSENT) atomicAdd(gradValue[corners[c] + channel], factors[c] * gradient);
    }
}

#include "team.glsl"

void main() {
    uvec2 thread = THREAD_ID.xy;
    uint row = thread.x / TEAM;
    channel = thread.y * TEAM + thread.x % TEAM;
    if (row < rows && channel < units) gradient = gradOutput[row * units + channel];
    visitSamples(row, channel < units);
}
