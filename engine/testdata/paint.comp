#version 450
// Stores scale times the sample at (texel centre + shift), from one 2-D image to another.

layout(local_size_x = 8, local_size_y = 4) in;
layout(push_constant) uniform Params {
    uvec3 firstGroup;
    float shift;
    float scale;
};
layout(binding = 0, r32f) uniform writeonly image2D dst;
layout(binding = 1) uniform sampler2D src;

void main() {
    ivec2 at = ivec2(firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID), size = imageSize(dst);
    if (all(lessThan(at, size))) {
        imageStore(dst, at, scale * textureLod(src, (vec2(at) + vec2(0.5 + shift, 0.5)) / size, 0));
    }
}
