#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Stores the mean of two images to one of any colour format.

layout(local_size_x = 1) in;
layout(binding = 0) uniform writeonly image2D dst;
layout(binding = 1, rgba8) uniform readonly image2D first;
layout(binding = 2) uniform texture2D second;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(dst, at, 0.5 * (imageLoad(first, at) + texelFetch(second, at, 0)));
}
