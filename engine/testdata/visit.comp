#version 450
// Counts the visits to each cell of a grid, with no check but the array's own bounds.

layout(local_size_x = 2, local_size_y = 1, local_size_z = 1) in;
layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uvec3 size;
};
layout(binding = 0) buffer Visits { uint visits[]; };

void main() {
    uvec3 at = firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID;
    if (all(lessThan(at, size))) {
        atomicAdd(visits[(at.z * size.y + at.y) * size.x + at.x], 1);
    }
}
