#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Binds each sort of image. It is never run.

layout(binding = 0, r32f) uniform writeonly image2D picture;
layout(binding = 1) uniform usampler3D labels;
layout(binding = 2) uniform texture2D plain;
layout(binding = 3, rgba16i) uniform readonly iimage3D field;

void main() {
    vec4 sum = texelFetch(labels, ivec3(0), 0) + texelFetch(plain, ivec2(0), 0) + imageLoad(field, ivec3(0));
    imageStore(picture, ivec2(0), sum);
}
