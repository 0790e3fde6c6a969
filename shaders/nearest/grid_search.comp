#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
// Searches for a tile of points that lie close together, measuring only the centres near the tile's box.
//
// points: (clouds, pointRows, pointCount). centres: (clouds, centreRows, centreCount).
// order: (clouds, pointCount), the points by cell, counted across clouds. indices, values: (clouds, 3, pointCount).
// A subgroup of at most 32 lanes has a tile, with POINTS points in each lane, and y runs along the clouds.
//
// A first sweep takes the centres within a guessed reach of the box. If a point's third nearest is then still
// further away than that, a second sweep takes all others that could be nearer.

#include "../include/dispatch.glsl"
#include "nearest.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint POINTS = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
    uint centreCount;
    uint centreRows;
    float reachShare; // the squared reach over the box's squared diagonal
    bool weigh;
};

layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) readonly buffer Centres { float centres[]; };
layout(binding = 2) readonly buffer Order { uint order[]; };
layout(binding = 3) writeonly buffer Indices { int indices[]; };
layout(binding = 4) writeonly buffer Values { float values[]; };

vec3 position[POINTS];
Nearest nearest[POINTS];
vec3 low = vec3(LARGEST), high = vec3(-LARGEST);

uint placeOf(uint p) { return (GROUP_ID.x * POINTS + p) * gl_WorkGroupSize.x + gl_LocalInvocationIndex; }

// Past the end it repeats the last point.
uint pointOf(uint p) {
    uint first = GROUP_ID.y * pointCount;
    return order[first + min(placeOf(p), pointCount - 1)] - first;
}

void loadTile() {
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        uint at = GROUP_ID.y * pointRows * pointCount + pointOf(p);
        position[p] = vec3(points[at], points[at + pointCount], points[at + 2 * pointCount]);
        bool finite = isFinite(position[p]);
        low = finite ? min(low, position[p]) : low;
        high = finite ? max(high, position[p]) : high;
        // Distances of 0 keep a point that can have no neighbours from holding the search open.
        nearest[p] = Nearest(uvec3(finite ? INFINITE : 0), NONE.index);
    }
    low = subgroupMin(low);
    high = subgroupMax(high);
}

// No centre further than this from the box can matter, and none at an infinite distance.
uint boundOfTile() {
    uint bound = 0;
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        bound = max(bound, nearest[p].distance.z);
    }
    return min(subgroupMax(bound), INFINITE - 1);
}

// Where the box rules out little, as when all centres are far away, most still improve no point and stop early.
void considerForTile(vec3 centre, uint index) {
    uint distance[POINTS];
    bool improves = false;
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        distance[p] = squaredLength(position[p] - centre);
        improves = any(bvec2(improves, precedes(distance[p], index, nearest[p].distance.z, nearest[p].index.z)));
    }
    if (improves) {
        [[unroll]] for (uint p = 0; p < POINTS; p++) {
            consider(nearest[p], distance[p], index);
        }
    }
}

vec3 centreAt(uint index) {
    uint at = GROUP_ID.y * centreRows * centreCount + min(index, centreCount - 1);
    return vec3(centres[at], centres[at + centreCount], centres[at + 2 * centreCount]);
}

// Gives a bit for each of 32 centres, a stride apart, whose distance to the box is in [from, to].
uint closeCentres(uint first, uint stride, uint from, uint to) {
    uint close = 0;
    for (uint i = 0; i < 32; i += 4) {
        [[unroll]] for (uint j = 0; j < 4; j++) {
            uint index = first + (i + j) * stride, gap = distanceToBox(centreAt(index), low, high);
            close |= uint(all(bvec3(index < centreCount, gap >= from, gap <= to))) << (i + j);
        }
    }
    return close;
}

void main() {
    loadTile();
    uvec4 lanes = subgroupBallot(true);
    uint laneCount = subgroupBallotBitCount(lanes), lane = subgroupBallotExclusiveBitCount(lanes);

    // A sweep takes the centres whose distance to the box is in [from, to].
    uint from = 0, to = min(floatBitsToUint(reachShare * uintBitsToFloat(squaredLength(high - low))), INFINITE);
    for (uint sweep = 0; sweep < 2 && from <= to; sweep++) {
        for (uint first = 0; first < centreCount; first += 32 * laneCount) {
            uint close = closeCentres(first + lane, laneCount, from, to);
            // Each turn takes the first close centre of the first lane that has one.
            for (uint holders = subgroupBallot(close != 0).x; holders != 0;) {
                uint holder = findLSB(holders);
                uint index = subgroupShuffle(first + lane + findLSB(close) * laneCount, holder);
                close &= close - uint(gl_SubgroupInvocationID == holder);
                holders &= holders - uint(subgroupShuffle(close, holder) == 0);
                considerForTile(centreAt(index), index);
            }
            if (sweep > 0) {
                to = boundOfTile();
            }
        }
        from = to + 1;
        to = boundOfTile();
    }

    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        if (placeOf(p) < pointCount) {
            vec3 value = valuesOf(isFinite(position[p]) ? nearest[p] : NONE, weigh);
            uint point = pointOf(p);
            [[unroll]] for (uint k = 0; k < 3; k++) {
                uint at = (GROUP_ID.y * 3 + k) * pointCount + point;
                indices[at] = int(nearest[p].index[k]);
                values[at] = value[k];
            }
        }
    }
}
