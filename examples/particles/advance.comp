#version 450
#extension GL_GOOGLE_include_directive : require
// Moves each living particle on, and appends those that survive to a list, in no fixed order.
// One thread for each.

#include "particle.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    float seconds;
    vec2 gravity;
};
layout(binding = 0) writeonly buffer Survivors { Particle survivors[]; };
layout(binding = 1) buffer Surviving { uint surviving; };
layout(binding = 2) readonly buffer Particles { Particle particles[]; };
layout(binding = 3) readonly buffer Living { uint living; };

void main() {
    if (INDEX >= living) {
        return;
    }
    Particle p = particles[INDEX];
    p.velocity += seconds * gravity;
    p.position += seconds * p.velocity;
    p.life -= seconds;
    if (p.life > 0) {
        survivors[atomicAdd(surviving, 1)] = p;
    }
}
