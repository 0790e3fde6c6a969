#version 450
#extension GL_GOOGLE_include_directive : require
// Zeroes the pixels outside a circle.
//
// slices: (count, height, width). One thread for each pixel, with z along the slices.

#include "../include/dispatch.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint width;
    vec2 centre;
    uint height;
    float radiusSquared;
};

layout(binding = 0) writeonly buffer Slices { float slices[]; };

void main() {
    uvec3 pixel = THREAD_ID;
    vec2 offset = vec2(pixel.xy) - centre;
    if (pixel.x < width && pixel.y < height && dot(offset, offset) > radiusSquared) {
        slices[(pixel.z * height + pixel.y) * width + pixel.x] = 0.0;
    }
}
