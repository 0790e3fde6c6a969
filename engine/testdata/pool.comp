#version 450
#extension GL_EXT_shader_atomic_float : require
// Adds up the threads' numbers with a float atomic in shared memory. One group.

layout(local_size_x = 16) in;

layout(binding = 0) writeonly buffer Dst { float dst; };

shared float sums[2];

void main() {
    sums[1] = 0.0;
    barrier();
    atomicAdd(sums[1], float(gl_LocalInvocationIndex));
    barrier();
    dst = sums[1];
}
