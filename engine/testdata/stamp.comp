#version 450
#extension GL_GOOGLE_include_directive : require
// Adds one more than its index to each cell of a three-dimensional array, one thread for each.

#include "../../shaders/include/dispatch.glsl"

layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uvec3 size;
};

layout(binding = 0) buffer Cells { uint cells[]; };

void main() {
    uvec3 at = THREAD_ID;
    if (all(lessThan(at, size))) {
        uint index = (at.z * size.y + at.y) * size.x + at.x;
        cells[index] += index + 1;
    }
}
