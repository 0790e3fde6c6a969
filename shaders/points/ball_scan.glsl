// Finds the first points in each ball by measuring them in order, for clouds too small to be worth a grid.
//
// points: (clouds, 3, pointCount). centres: (clouds, 3, centreCount), of which ballCount are searched, from firstCentre
// on. indices: (clouds, ballCount, slotCount), written only as far as there are hits. counts: (clouds, ballCount).
// One thread for each ball, with y along the clouds. All threads read the same point, which is a broadcast.

#include "../include/dispatch.glsl"
#include "../include/distance.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    Real squaredRadius;
    uint centreCount;
    uint firstCentre;
    uint ballCount;
    uint slotCount;
};

layout(binding = 0) readonly buffer Centres { Real centres[]; };
layout(binding = 1) readonly buffer Points { Real points[]; };
layout(binding = 2) writeonly buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Indices { uint indices[]; };

void main() {
    uint cloud = GROUP_ID.y, ball = cloud * ballCount + THREAD_ID.x;
    if (THREAD_ID.x >= ballCount) {
        return;
    }
    Real3 centre = POSITION_AT(centres, cloud * 3 * centreCount, centreCount, firstCentre + THREAD_ID.x);
    uint hits = 0;
    for (uint point = 0; point < pointCount && hits < slotCount; point++) {
        if (isBelow(squaredNorm(POSITION_AT(points, cloud * 3 * pointCount, pointCount, point) - centre), squaredRadius)) {
            indices[ball * slotCount + hits] = point;
            hits++;
        }
    }
    counts[ball] = hits;
}
