#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Walks the tree for each point, nearer child first, skipping every box that cannot hold a better centre.
// See tree.glsl for the layout.
//
// points: (clouds, pointRows, pointCount). One thread each, with y along the clouds.
// walks: (clouds, 2, pointCount) of uvec4, as (three distances, next node or 0) and (three indices, waiting levels).
//
// A walk takes some tens of steps, but one from the middle of a sphere of centres visits every node. It stops
// after stepLimit, and a later dispatch resumes it.

#include "tree.glsl"

layout(constant_id = 0) const uint QUADS = 6; // the levels of the tree, in fours

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
    uint firstLeaf;
    uint recordCount;
    uint stepLimit;
    uint stepsSoFar;
};

layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) readonly buffer Tree { uvec4 tree[]; };
layout(binding = 2) buffer Walks { uvec4 walks[]; };

// For each level, the distance to the sibling that the walk passed there. It stands in for a stack, and is
// only ever indexed by constants, so that it stays in registers.
uvec4 waiting[QUADS];
const uint NOTHING = 0xffffffffu;

uvec4 levelsOf(uint quad) { return 4 * quad + uvec4(0, 1, 2, 3); }

void setWaiting(uint level, uint distance) {
    [[unroll]] for (uint q = 0; q < QUADS; q++) {
        waiting[q] = mix(waiting[q], uvec4(distance), equal(levelsOf(q), uvec4(level)));
    }
}

// It gives 0 if there is none.
uint deepestWaitingWithin(uint bound) {
    uvec4 deepest = uvec4(0);
    [[unroll]] for (uint q = 0; q < QUADS; q++) {
        deepest = mix(deepest, levelsOf(q), lessThanEqual(waiting[q], uvec4(bound)));
    }
    return max(max(deepest.x, deepest.y), max(deepest.z, deepest.w));
}

uint saveWaitingWithin(uint bound) {
    uvec4 levels = uvec4(0);
    [[unroll]] for (uint q = 0; q < QUADS; q++) {
        levels |= uvec4(lessThanEqual(waiting[q], uvec4(bound))) << levelsOf(q);
    }
    return levels.x | levels.y | levels.z | levels.w;
}

// The distances were not saved. Taking them as 0 costs a step for each level.
void restoreWaiting(uint levels) {
    [[unroll]] for (uint q = 0; q < QUADS; q++) {
        waiting[q] = mix(uvec4(NOTHING), uvec4(0), bvec4(uvec4(levels) >> levelsOf(q) & 1u));
    }
}

// A box ranks as its best possible centre. With the lowest index, even a mass of ties is pruned.
uvec2 rankOfBox(vec3 point, uvec4 low, uvec4 high) {
    return uvec2(distanceToBox(point, uintBitsToFloat(low.xyz), uintBitsToFloat(high.xyz)), low.w);
}

void main() {
    uint cloud = GROUP_ID.y, at = cloud * pointRows * pointCount + THREAD_X, walk = cloud * 2 * pointCount + THREAD_X;
    bool resume = stepsSoFar > 0;
    if (THREAD_X >= pointCount || resume && walks[walk].w == 0) {
        return;
    }
    vec3 point = vec3(points[at], points[at + pointCount], points[at + 2 * pointCount]);
    uvec4 head = uvec4(NONE.distance, isFinite(point) ? 1 : 0), tail = uvec4(NONE.index, 0);
    if (resume) {
        head = walks[walk];
        tail = walks[walk + pointCount];
    }
    Nearest nearest = Nearest(head.xyz, tail.xyz);
    uint node = head.w, level = findMSB(node);
    restoreWaiting(tail.w);

    // Leaves and other nodes share one loop and its loads, so that lanes diverge in arithmetic only.
    for (uint step = 0; step < stepLimit && node != 0; step++) {
        uint first = (cloud * recordCount + node) * 4;
        uvec4 record[4] = {tree[first], tree[first + 1], tree[first + 2], tree[first + 3]};
        bool descend = false;
        uint passed = NOTHING;
        if (node >= firstLeaf) {
            [[unroll]] for (uint i = 0; i < LEAF; i++) {
                consider(nearest, squaredLength(point - uintBitsToFloat(record[i].xyz)), record[i].w);
            }
        } else {
            uvec2 left = rankOfBox(point, record[0], record[1]), right = rankOfBox(point, record[2], record[3]);
            bool rightFirst = precedes(right.x, right.y, left.x, left.y);
            uvec2 near = rightFirst ? right : left, far = rightFirst ? left : right;
            descend = precedes(near.x, near.y, nearest.distance.z, nearest.index.z);
            if (descend) {
                passed = precedes(far.x, far.y, nearest.distance.z, nearest.index.z) ? far.x : NOTHING;
                node = 2 * node + uint(rightFirst);
                level++;
            }
        }
        if (!descend) {
            uint next = deepestWaitingWithin(nearest.distance.z);
            node = next == 0 ? 0 : node >> (level - next) ^ 1;
            level = next;
        }
        setWaiting(level, passed);
    }

    walks[walk] = uvec4(nearest.distance, node);
    walks[walk + pointCount] = uvec4(nearest.index, saveWaitingWithin(nearest.distance.z));
}
