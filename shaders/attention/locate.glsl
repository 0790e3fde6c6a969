// From a sample's location to the four pixels around it. A vec4 or uvec4 over these corners is in the order
// (y0, x0), (y0, x0+1), (y0+1, x0), (y0+1, x0+1).

#include "../include/real.glsl"

#ifdef FLOAT64
#define Real2 dvec2
#define Real4 dvec4
#else
#define Real2 vec2
#define Real4 vec4
#endif

// Stands for a corner that takes no part.
const uint ABSENT = 0xffffffffu;

// start counts from the first pixel that is bound, so it is negative for a level that begins before that.
struct Level {
    int cols;
    int rows;
    int start;
};

// Finds a sample's cell (x0, y0) and its place within it, and returns whether the sample is live.
// Kernels must agree on the cell, so none of this may be fused or reordered.
#ifdef FLOAT64
bool locate(dvec2 location, Level level, out ivec2 cell, out dvec2 fraction) {
    bool finite = isFiniteReal(location.x) && isFiniteReal(location.y);
    dvec2 size = dvec2(level.cols, level.rows);
    precise dvec2 position = (finite ? clamp(location, -2.0, 2.0) : dvec2(-2.0)) * size - 0.5;
    cell = ivec2(floor(position));
    fraction = position - floor(position);
    return all(greaterThan(position, dvec2(-1.0))) && all(lessThan(position, size));
}
#else
bool locate(vec2 location, Level level, out ivec2 cell, out vec2 fraction) {
    // Tested on the bits, since a compiler may assume that no float is NaN or infinite.
    bool near = all(lessThan(floatBitsToUint(location) & 0x7fffffffu, uvec2(floatBitsToUint(2.0))));
    location = near ? location : vec2(-2.0);

    vec2 size = vec2(level.cols, level.rows);
    precise vec2 position = location * size - 0.5;
    vec2 corner = floor(position);
    // ivec2(corner), for sides up to 2^22: lavapipe would convert lane by lane.
    precise vec2 biased = corner + 12582912.0;
    cell = floatBitsToInt(biased) - floatBitsToInt(12582912.0);

    // Rounding position costs the fraction a bit for each doubling of the map. The location's upper and
    // lower 12 bits each give an exact product, for sides up to 4096.
    vec2 upper = uintBitsToFloat(floatBitsToUint(location) & 0xfffff000u);
    precise vec2 rest = (upper * size - (corner + 0.5)) + (location - upper) * size;
    fraction = clamp(rest, 0.0, 1.0);

    return all(greaterThan(position, vec2(-1.0))) && all(lessThan(position, size));
}
#endif

// Returns the pixels at a cell's corners, with ABSENT for those off the map or outside the bound pixels.
uvec4 cornersOf(ivec2 cell, Level level, uint boundPixels) {
    uvec4 x = uvec4(cell.x + ivec4(0, 1, 0, 1));
    uvec4 y = uvec4(cell.y + ivec4(0, 0, 1, 1));
    uvec4 corners = uint(level.start) + y * uint(level.cols) + x;
    corners = mix(uvec4(ABSENT), corners, lessThan(x, uvec4(level.cols)));
    corners = mix(uvec4(ABSENT), corners, lessThan(y, uvec4(level.rows)));
    return mix(uvec4(ABSENT), corners, lessThan(corners, uvec4(boundPixels)));
}

Real4 bilinear(Real2 fraction) {
    Real2 rest = 1.0 - fraction;
    return Real4(rest.x, fraction.x, rest.x, fraction.x) * Real4(rest.yy, fraction.yy);
}
