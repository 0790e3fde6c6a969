// Turns a search's results, both (clouds, 3, pointCount), into (clouds, pointCount, 3), with the distances' roots.
//
// One thread for each point, with y along the clouds.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "../include/real.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
};

layout(binding = 0) readonly buffer Found { uint found[]; };
layout(binding = 1) readonly buffer Squares { Real squares[]; };
layout(binding = 2) writeonly buffer Indices { uint indices[]; };
layout(binding = 3) writeonly buffer Distances { Real distances[]; };

void main() {
    uint point = THREAD_ID.x, first = GROUP_ID.y * 3 * pointCount;
    if (point >= pointCount) {
        return;
    }
    [[unroll]] for (uint k = 0; k < 3; k++) {
        uint from = first + k * pointCount + point, to = first + 3 * point + k;
        Real square = squares[from];
        indices[to] = found[from];
        // Vulkan defines a root by its inverse, which says nothing of 0 and infinity.
        distances[to] = isFiniteReal(square) && square > 0.0 ? sqrt(square) : square;
    }
}
