#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Numbers each point's cell in a grid whose walls are quantiles, so that cells are small where points are dense.
//
// points: (clouds, pointRows, pointCount). quantiles: (clouds, 3, SAMPLES). cells: (clouds, pointCount).
// One thread for each point, with y along the clouds.
//
// Cells are numbered along a snake, so that any run of them is compact. Strays, which are far from the rest or
// not finite, get the last cell to themselves. A poor grid costs time, and never changes a result.

#include "../include/dispatch.glsl"

const uint SAMPLES = 64;

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
    uint cellCount; // in each cloud
};

layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) readonly buffer Quantiles { float quantiles[]; };
layout(binding = 2) writeonly buffer Cells { uint cells[]; };

vec3 quantilesAt(uvec3 rank) {
    uvec3 at = (GROUP_ID.y * 3 + uvec3(0, 1, 2)) * SAMPLES + rank;
    return vec3(quantiles[at.x], quantiles[at.y], quantiles[at.z]);
}

float largestOf(vec3 v) { return max(v.x, max(v.y, v.z)); }

// Shares the cells among the axes by extent, so that a flat cloud gets one layer. They are cubes, cut in half
// along the snake, since a tile of points mostly straddles two.
uvec3 gridFor(vec3 extent) {
    vec3 share = max(extent / max(largestOf(extent), 1e-30), 1e-6);
    float cubes = float(cellCount / 2);
    float alongLongest = min(pow(cubes / (share.x * share.y * share.z), 1.0 / 3.0),
                             min(sqrt(cubes / largestOf(share * share.yzx)), cubes));
    uvec2 across = clamp(uvec2(alongLongest * share.yz + 0.5), 1u, SAMPLES);
    return uvec3(max((cellCount - 1) / (across.x * across.y), 1u), across);
}

uvec3 ranksOf(vec3 position) {
    uvec3 rank = uvec3(0);
    [[unroll]] for (uint step = SAMPLES / 2; step > 0; step /= 2) {
        rank += uvec3(greaterThanEqual(position, quantilesAt(rank + step))) * step;
    }
    return rank;
}

// Every other slab or row is walked backwards.
uint snake(uint outer, uint inner, uint count) { return outer * count + (outer % 2 == 0 ? inner : count - 1 - inner); }

void main() {
    uint point = GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex, cloud = GROUP_ID.y;
    uint at = cloud * pointRows * pointCount + min(point, pointCount - 1);
    vec3 position = vec3(points[at], points[at + pointCount], points[at + 2 * pointCount]);

    const uint TRIM = SAMPLES / 16;
    vec3 low = quantilesAt(uvec3(TRIM)), high = quantilesAt(uvec3(SAMPLES - 1 - TRIM));
    float margin = largestOf(high - low);
    bool near = all(greaterThanEqual(position, low - margin)) && all(lessThanEqual(position, high + margin));

    uvec3 size = gridFor(high - low), cell = ranksOf(position) * size / SAMPLES;
    uint number = snake(snake(cell.z, cell.y, size.y), cell.x, size.x), strays = cellCount - 1;
    if (point < pointCount) {
        cells[cloud * pointCount + point] = cloud * cellCount + (near ? min(number, strays) : strays);
    }
}
