#version 450
// Multiplies one complex array by another of the same length, in place. One thread for each element.

layout(local_size_x = 128) in;

layout(push_constant) uniform Params { uint count; };

layout(binding = 0) buffer Product { vec2 product[]; };
layout(binding = 1) readonly buffer Factor { vec2 factor[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) {
        vec2 a = product[i], b = factor[i];
        product[i] = vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    }
}
