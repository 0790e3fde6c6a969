#version 450
#extension GL_GOOGLE_include_directive : require
// Copies the value that bounds_find.comp found, in one thread. See bounds.glsl.

#include "bounds.glsl"

layout(local_size_x = 1) in;

void main() {
    uvec2 value = valueAt(count - max(finding[0], 1));
    finding[1] = value.x;
    finding[2] = value.y;
}
