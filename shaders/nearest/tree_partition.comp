#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Moves the centres that tree_cut.comp marked to the right half of their node, in order, and the rest to the left.
// See tree.glsl for the layout.
//
// sums: the exclusive sum of that kernel's counts. One thread for each chunk, with y along all clouds' lists.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint paddedCount;
    uint nodeSize;
};

layout(binding = 0) readonly buffer Lists { uvec4 lists[]; };
layout(binding = 1) readonly buffer Marks { uint marks[]; };
layout(binding = 2) readonly buffer Sums { uint sums[]; };
layout(binding = 3) writeonly buffer Moved { uint moved[]; };

void main() {
    uint place = THREAD_X * CHUNK;
    if (place >= paddedCount) {
        return;
    }
    uint row = GROUP_ID.y * paddedCount, at = row + place, first = row + (place & ~(nodeSize - 1));
    uint marked = marks[at / CHUNK], markedBefore = sums[at / CHUNK] - sums[first / CHUNK];
    uint left = at - markedBefore, right = first + nodeSize / 2 + markedBefore;
    [[unroll]] for (uint i = 0; i < CHUNK; i += 4) {
        uvec4 centres = lists[(at + i) / 4];
        [[unroll]] for (uint j = 0; j < 4; j++) {
            uint goesRight = marked >> (i + j) & 1;
            moved[goesRight != 0 ? right : left] = centres[j];
            right += goesRight;
            left += 1 - goesRight;
        }
    }
}
