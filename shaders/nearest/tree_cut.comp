#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Cuts the nodes of one level, of nodeSize centres each, and marks the centres that go to the right child.
// See tree.glsl for the layout.
//
// marks, counts: (clouds, 3, paddedCount / CHUNK), a bit for each place in a list and the number of those set.
// One thread for each chunk of all three lists, with y along the clouds.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint paddedCount;
    uint nodeSize;
};

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Lists { uvec4 lists[]; };
layout(binding = 2) writeonly buffer Marks { uint marks[]; };
layout(binding = 3) writeonly buffer Counts { uint counts[]; };

uint rowOf(uint axis) { return (GROUP_ID.y * 3 + axis) * paddedCount; }

uint centreAt(uint axis, uint place) { return lists[(rowOf(axis) + place) / 4][place % 4]; }

// An eighth is left out at each end, so that a few outliers cannot have a flat cloud cut into layers.
uint widestAxis(uint first, uint end) {
    uint trim = (end - first) / 8;
    vec3 extent;
    [[unroll]] for (uint axis = 0; axis < 3; axis++) {
        extent[axis] = coordinateOf(keys[rowOf(axis) + centreAt(axis, end - 1 - trim)]) -
                       coordinateOf(keys[rowOf(axis) + centreAt(axis, first + trim)]);
    }
    return extent.x >= max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
}

void main() {
    uint place = THREAD_X * CHUNK;
    if (place >= paddedCount) {
        return;
    }
    uint first = place & ~(nodeSize - 1), middle = first + nodeSize / 2, end = min(first + nodeSize, paddedCount);
    uint axis = widestAxis(first, end);
    uint median = centreAt(axis, min(middle, end - 1)), medianKey = keys[rowOf(axis) + median];

    [[unroll]] for (uint list = 0; list < 3; list++) {
        uint right = 0;
        [[unroll]] for (uint i = 0; i < CHUNK; i += 4) {
            uvec4 centres = lists[(rowOf(list) + place + i) / 4];
            [[unroll]] for (uint j = 0; j < 4; j++) {
                right |= uint(!precedes(keys[rowOf(axis) + centres[j]], centres[j], medianKey, median)) << (i + j);
            }
        }
        right = middle < end ? right : 0;
        marks[(rowOf(list) + place) / CHUNK] = right;
        counts[(rowOf(list) + place) / CHUNK] = bitCount(right);
    }
}
