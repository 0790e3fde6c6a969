// The running choice of a point's three nearest centres, which every search shares.
//
// Squared distances are kept as their bits. As unsigned integers those order like the numbers, with every
// NaN after infinity, so no comparison depends on how a driver treats NaN.

const uint INFINITE = 0x7f800000u;

// A box from LARGEST to -LARGEST is empty, and every squared distance to it overflows.
const float LARGEST = 3.4028234e38;

struct Nearest {
    uvec3 distance; // nearest first
    uvec3 index;
};

// Nothing ties with an empty slot, since no index is below 0.
const Nearest NONE = Nearest(uvec3(INFINITE), uvec3(0));

// `precise` forbids fusing and reordering. A pair then has one distance wherever it is worked out, and the
// distance to a box is never rounded above that to a centre inside it.
uint squaredLength(vec3 offset) {
    precise float sum = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    return floatBitsToUint(sum);
}

uint distanceToBox(vec3 position, vec3 low, vec3 high) {
    return squaredLength(max(max(low - position, position - high), 0.0));
}

bool isFinite(vec3 position) {
    return all(lessThan(floatBitsToUint(position) & 0x7fffffffu, uvec3(INFINITE)));
}

// Whether one centre comes before another, by distance and then by index.
bool precedes(uint distance, uint index, uint otherDistance, uint otherIndex) {
    return distance < otherDistance + uint(index < otherIndex);
}

// Puts value in the first slot that `before` marks, and moves the later ones along.
uvec3 insertAt(uvec3 slots, bvec3 before, uint value) {
    return mix(slots, mix(uvec3(value), slots.xxy, bvec3(false, before.xy)), before);
}

void consider(inout Nearest nearest, uint distance, uint index) {
    bvec3 before = lessThan(uvec3(distance), nearest.distance + uvec3(lessThan(uvec3(index), nearest.index)));
    nearest = Nearest(insertAt(nearest.distance, before, distance), insertAt(nearest.index, before, index));
}

// The same for an index above all that were considered so far, which loses every tie.
void considerNext(inout Nearest nearest, uint distance, uint index) {
    bvec3 before = lessThan(uvec3(distance), nearest.distance);
    nearest = Nearest(insertAt(nearest.distance, before, distance), insertAt(nearest.index, before, index));
}

// Gives the weights of an interpolation, or else the squared distances.
vec3 valuesOf(Nearest nearest, bool weigh) {
    if (!weigh) {
        return uintBitsToFloat(nearest.distance);
    }
    uvec3 clamped = clamp(nearest.distance, floatBitsToUint(1e-10), floatBitsToUint(1e10));
    vec3 inverse = 1.0 / uintBitsToFloat(clamped);
    return inverse / (inverse.x + inverse.y + inverse.z);
}
