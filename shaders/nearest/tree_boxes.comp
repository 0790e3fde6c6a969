#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Writes the box of each node of one level into its parent's record. See tree.glsl for the layout.
//
// The level has levelSize nodes, from node levelSize on. One thread each, with y along the clouds.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint levelSize;
    uint firstLeaf;
    uint recordCount;
};

layout(binding = 0) buffer Tree { uvec4 tree[]; };

vec3 low = vec3(LARGEST), high = vec3(-LARGEST);
uint lowestIndex = 0xffffffffu;

void cover(uvec4 lowAndIndex, uvec4 highCorner) {
    low = min(low, uintBitsToFloat(lowAndIndex.xyz));
    high = max(high, uintBitsToFloat(highCorner.xyz));
    lowestIndex = min(lowestIndex, lowAndIndex.w);
}

void main() {
    if (THREAD_X >= levelSize) {
        return;
    }
    uint node = levelSize + THREAD_X, root = GROUP_ID.y * recordCount * 4, record = root + node * 4;
    if (node < firstLeaf) {
        cover(tree[record], tree[record + 1]);
        cover(tree[record + 2], tree[record + 3]);
    } else if (node < recordCount) {
        [[unroll]] for (uint i = 0; i < LEAF; i++) {
            uvec4 centre = tree[record + i];
            if (isFinite(uintBitsToFloat(centre.xyz))) {
                cover(centre, centre);
            }
        }
    }
    tree[root + node * 2] = uvec4(floatBitsToUint(low), lowestIndex);
    tree[root + node * 2 + 1] = uvec4(floatBitsToUint(high), 0);
}
