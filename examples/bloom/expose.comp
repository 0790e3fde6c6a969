#version 450
#extension GL_GOOGLE_include_directive : require
// Scales the median luminance to middle grey, and stores pixels for a display. One thread for each.

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Params {
    ivec2 size;
    float compensation; // in stops
};
layout(binding = 0, rgba8) uniform writeonly image2D display;
#include "planes.glsl"
layout(binding = 2) readonly buffer Median { float median; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(at, imageSize(display)))) {
        vec3 light = 0.18 * exp2(compensation - median) * lightAt(at);
        imageStore(display, at, vec4(pow(light / (1 + light), vec3(1 / 2.2)), 1)); // Reinhard's curve, and gamma
    }
}
