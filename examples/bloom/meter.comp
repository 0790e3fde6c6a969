#version 450
#extension GL_GOOGLE_include_directive : require
// Measures each pixel's luminance in stops, within the meter's range. One thread for each pixel.

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Params {
    ivec2 size;
    ivec2 visible;
    vec2 range;
};
layout(binding = 0) writeonly buffer Stops { float stops[]; };
#include "planes.glsl"

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(at, visible))) {
        float luminance = dot(lightAt(at), vec3(0.2126, 0.7152, 0.0722));
        stops[at.y * visible.x + at.x] = clamp(log2(luminance + 1e-30), range.x, range.y);
    }
}
