#version 450
// Declares types that are larger than their numbers. It is never run.

layout(local_size_x = 1) in;

struct Particle {
    float mass;
    vec3 place;
    float charge;
};

shared vec3 points[10];
shared Particle particles[3];
shared mat3 turn;

layout(binding = 0) buffer ByColumns { mat3 byColumns; };
layout(binding = 1, row_major) uniform ByRows { mat2x3 byRows[2]; };

void main() {
    points[0] = particles[1].place * turn * byColumns + byRows[1][0];
}
