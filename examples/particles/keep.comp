#version 450
#extension GL_GOOGLE_include_directive : require
// Makes the survivors the living particles. One thread for each.

#include "particle.glsl"

layout(push_constant) uniform Params { uvec3 firstGroup; };
layout(binding = 0) writeonly buffer Particles { Particle particles[]; };
layout(binding = 1) readonly buffer Survivors { Particle survivors[]; };
layout(binding = 2) readonly buffer Surviving { uint surviving; };

void main() {
    if (INDEX < surviving) {
        particles[INDEX] = survivors[INDEX];
    }
}
