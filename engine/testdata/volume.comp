#version 450
// Adds a 3-D image of integers and a buffer's first word to another image, in place.

layout(local_size_x = 4, local_size_y = 4, local_size_z = 2) in;
layout(push_constant) uniform Params { uvec3 firstGroup; };
layout(binding = 0, r32ui) uniform uimage3D total;
layout(binding = 1) readonly buffer Bias { uint bias; };
layout(binding = 2) uniform usampler3D term;

void main() {
    ivec3 at = ivec3(firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID);
    if (all(lessThan(at, imageSize(total)))) {
        imageAtomicAdd(total, at, texelFetch(term, at, 0).x + bias);
    }
}
