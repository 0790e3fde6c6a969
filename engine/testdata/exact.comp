#version 450
// dst = (a * b + c) - a for each three vectors a, b and c of src, rounded at each step. One group.

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Dst { vec2 dst[]; };
layout(binding = 1) readonly buffer Src { vec2 src[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    vec2 a = src[3 * i], b = src[3 * i + 1], c = src[3 * i + 2];
    precise vec2 sum = a * b + c;
    precise float first = sum.x - a.x, second = sum.y - a.y;
    dst[i] = vec2(first, second);
}
