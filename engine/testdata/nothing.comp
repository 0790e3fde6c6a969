#version 450
// dst = src * 0, which a compiler may take to be 0. One group.

layout(local_size_x = 4) in;

layout(binding = 0) writeonly buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

void main() {
    dst[gl_LocalInvocationIndex] = src[gl_LocalInvocationIndex] * 0.0;
}
