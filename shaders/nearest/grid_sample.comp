#version 450
#extension GL_GOOGLE_include_directive : require
// Sorts a sample of each cloud's points along each axis, as the quantiles at which grid_cells.comp cuts.
//
// points: (clouds, pointRows, pointCount). quantiles: (clouds, 3, SAMPLES).
// One thread for each sampled point and one group for each cloud, along y.

#include "../include/dispatch.glsl"
#include "keys.glsl"
#include "nearest.glsl"

const uint SAMPLES = 64;

layout(local_size_x = SAMPLES) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
};

layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) writeonly buffer Quantiles { float quantiles[]; };

shared uvec3 keys[SAMPLES];

// Steps of the golden ratio cannot fall in with the rows of a regular grid of points.
vec3 samplePoint(uint i) {
    float fraction = float(i * 0x9e3779b9u) / 4294967296.0;
    uint point = min(uint(fraction * float(pointCount)), pointCount - 1);
    uint at = GROUP_ID.y * pointRows * pointCount + point;
    return vec3(points[at], points[at + pointCount], points[at + 2 * pointCount]);
}

void main() {
    const uint TRIES = 16;
    uint self = gl_LocalInvocationIndex;
    vec3 position = samplePoint(self);
    for (uint try = 1; try < TRIES && !isFinite(position); try++) {
        position = samplePoint(try * SAMPLES + self);
    }
    uvec3 key = uvec3(keyOf(position.x), keyOf(position.y), keyOf(position.z));
    keys[self] = key;
    barrier();

    uvec3 rank = uvec3(0);
    for (uint other = 0; other < SAMPLES; other++) {
        rank += uvec3(other < self ? lessThanEqual(keys[other], key) : lessThan(keys[other], key));
    }
    for (uint axis = 0; axis < 3; axis++) {
        quantiles[(GROUP_ID.y * 3 + axis) * SAMPLES + rank[axis]] = position[axis];
    }
}
