// A grid of cubes whose side is at least a ball's radius, so that a ball lies within 3 × 3 × 3 of them.
//
// The grid has no bounds: cells are hashed into bucketCount buckets, a power of two. A cell's number is exact at any
// offset, since the side is a whole number of units, and a unit is a power of two.

#include "../include/dispatch.glsl"
#include "../include/distance.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint bucketCount;
    uint side;    // in units: at most 64, and 1 in float64
    Real perUnit;
#ifdef MORE_PARAMS
    MORE_PARAMS
#endif
};

#ifdef FLOAT64
// It counts modulo 2^32.
uint cellOf(double x) {
    double units = floor(clamp(x * perUnit, -1e30LF, 1e30LF));
    return uint(units - floor(units * (1.0LF / 4294967296.0LF)) * 4294967296.0LF);
}
#else
// From 2^30 units on, floats are a side or more apart, so each is a cell with no neighbour that matters.
uint cellOf(float x) {
    float units = x * perUnit;
    bool isNear = (floatBitsToUint(units) & 0x7fffffffu) < floatBitsToUint(1073741824.0);
    return isNear ? uint(int(floor(units)) + (1 << 30)) / side : floatBitsToUint(x);
}
#endif

uvec3 cellOf(Real3 position) { return uvec3(cellOf(position.x), cellOf(position.y), cellOf(position.z)); }

// Neighbours along x get neighbouring buckets, which share cache lines.
uint bucketOf(uvec3 cell) {
    uint row = cell.y * 0x9e3779b1u + cell.z * 0x85ebca77u;
    row = (row ^ row >> 15) * 0x2c1b3c6du;
    return (cell.x + (cell.x >> 8) * 0x632be5abu + (row ^ row >> 13)) & (bucketCount - 1);
}
