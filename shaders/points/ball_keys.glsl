// Numbers each point's bucket across all clouds, as the key by which points are sorted. See cells.glsl.
//
// points: (clouds, 3, pointCount). keys: (clouds, pointCount). One thread for each point, with y along the clouds.

#include "cells.glsl"

layout(binding = 0) readonly buffer Points { Real points[]; };
layout(binding = 1) writeonly buffer Keys { uint keys[]; };

void main() {
    uint point = THREAD_ID.x, cloud = GROUP_ID.y;
    if (point < pointCount) {
        Real3 position = POSITION_AT(points, cloud * 3 * pointCount, pointCount, point);
        // Points that are not finite are in no ball. They are spread out, so as to make no chain long.
        uint bucket = isFinitePosition(position) ? bucketOf(cellOf(position)) : point & (bucketCount - 1);
        keys[cloud * pointCount + point] = cloud * bucketCount + bucket;
    }
}
