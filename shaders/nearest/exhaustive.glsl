// Measures every point against every centre.
//
// points: (clouds, rows, pointCount). centres: (clouds, rows, centreCount). indices, values: (clouds, 3, pointCount).
// A thread has POINTS points, a group's width apart, and y runs along the clouds.
//
// Choosing three costs more than measuring, so the sweep only keeps the least distance of each block of centres,
// and chooses three blocks. The three nearest centres lie in those, which are measured again at the end.
// The including file defines sweep.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "nearest.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint POINTS = 1;
const uint BLOCK = 8;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
    uint centreCount;
    uint centreRows;
    bool weigh;
};

layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) readonly buffer Centres { float centres[]; };
layout(binding = 2) writeonly buffer Indices { int indices[]; };
layout(binding = 3) writeonly buffer Values { float values[]; };

vec3 position[POINTS];
Nearest blocks[POINTS]; // by the index of their first centre

// Past the end it repeats the last centre, which changes no block's least distance.
vec3 centreAt(uint index) {
    uint at = GROUP_ID.y * centreRows * centreCount + min(index, centreCount - 1);
    return vec3(centres[at], centres[at + centreCount], centres[at + 2 * centreCount]);
}

void considerBlock(vec3 block[BLOCK], uint first) {
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        uint least = squaredLength(position[p] - block[0]);
        [[unroll]] for (uint i = 1; i < BLOCK; i++) {
            least = min(least, squaredLength(position[p] - block[i]));
        }
        considerNext(blocks[p], least, first);
    }
}

// Calls considerBlock for every block, in order.
void sweep();

Nearest nearestIn(uvec3 firsts, vec3 point) {
    Nearest nearest = NONE;
    for (uint i = 0; i < BLOCK; i++) {
        [[unroll]] for (uint k = 0; k < 3; k++) {
            uint index = firsts[k] + i;
            uint distance = squaredLength(point - centreAt(index));
            consider(nearest, index < centreCount ? distance : INFINITE, index);
        }
    }
    return nearest;
}

void main() {
    uint cloud = GROUP_ID.y;
    uint first = GROUP_ID.x * gl_WorkGroupSize.x * POINTS + gl_LocalInvocationIndex;
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        uint at = cloud * pointRows * pointCount + min(first + p * gl_WorkGroupSize.x, pointCount - 1);
        position[p] = vec3(points[at], points[at + pointCount], points[at + 2 * pointCount]);
        blocks[p] = Nearest(uvec3(INFINITE), uvec3(centreCount));
    }

    sweep();

    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        uint point = first + p * gl_WorkGroupSize.x;
        if (point < pointCount) {
            Nearest nearest = nearestIn(blocks[0].index, position[0]);
            vec3 value = valuesOf(nearest, weigh);
            [[unroll]] for (uint k = 0; k < 3; k++) {
                uint at = (cloud * 3 + k) * pointCount + point;
                indices[at] = int(nearest.index[k]);
                values[at] = value[k];
            }
        }
        // NVK does not unroll a loop around a loop, and would keep arrays indexed by p in memory.
        [[unroll]] for (uint i = 1; i < POINTS; i++) {
            blocks[i - 1] = blocks[i];
            position[i - 1] = position[i];
        }
    }
}
