// Distances between positions of the type that real.glsl chooses.

#include "real.glsl"

bool isFinitePosition(Real3 p) { return all(bvec3(isFiniteReal(p.x), isFiniteReal(p.y), isFiniteReal(p.z))); }

// `precise` forbids fusing and reordering. A pair then has one distance on every device, and the distance to a box
// is never rounded above that to a point inside it.
Real squaredNorm(Real3 offset) {
    precise Real sum = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    return sum;
}

// Whether one squared distance is below another. It goes by the bits, so a NaN is below nothing on any driver.
#ifdef FLOAT64
bool isBelow(double a, double b) {
    uvec2 first = unpackDouble2x32(a), second = unpackDouble2x32(b);
    return first.y < second.y + uint(first.x < second.x);
}
#else
bool isBelow(float a, float b) { return floatBitsToUint(a) < floatBitsToUint(b); }
#endif

// Reads item i of an array of (3, count) that starts at first.
#define POSITION_AT(array, first, count, i) \
    Real3(array[(first) + (i)], array[(first) + (count) + (i)], array[(first) + 2 * (count) + (i)])
