#version 450
#extension GL_GOOGLE_include_directive : require
// The solvers' steps that take one element at a time. One thread for each.
//
// dst, a, b: count floats, of which FORMULA may ignore a or b. scalars: the table of solver.glsl.

#include "solver.glsl"

layout(local_size_x = 128) in;

const int NORMALISE = 0;   // by the problem's peak
const int RESTORE = 1;     // undoes that
const int MEASURED = 2;    // 1 for each ray that a has
const int MISFIT = 3;      // a - dst on those rays
const int KEEP = 4;        // dst on those rays
const int SEEN = 5;        // 1 where the sum of weights a is worth dividing by
const int INVERT = 6;      // 1 / (dst + constant) where dst is
const int MULTIPLY = 7;    // by a
const int DESCEND = 8;     // dst + a * b, and at least the constant
const int ADVANCE = 9;     // dst + constant * ratio * a
const int TURN = 10;       // a + ratio * dst
const int REFLECT = 11;    // in a
const int RELAX = 12;      // (dst + a * b) / (1 + b)
layout(constant_id = 0) const int FORMULA = 0;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uint problems;
    int numerator; // the rows of scalars that make the ratio
    int denominator;
    float constant;
};

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
layout(binding = 3) readonly buffer Scalars { float scalars[]; };

// LEAST_WEIGHT is well above the weights that rounding leaves on a ray that only grazes the volume.
const float LEAST_WEIGHT = 1e-3;

float scalarAt(int row, uint i) {
    return scalars[row * ROW_LENGTH + i % problems];
}

// A problem that is blank, or solved exactly, has 0 / 0, and stays where it is.
float ratioAt(uint i) {
    float below = scalarAt(denominator, i);
    return below > TINY ? scalarAt(numerator, i) / below : 0.0;
}

void main() {
    uint i = THREAD_ID.x;
    if (i >= count) {
        return;
    }
    if (FORMULA == NORMALISE && isMeasured(dst[i])) {
        dst[i] /= max(scalarAt(PEAK, i), TINY);
    } else if (FORMULA == RESTORE) {
        dst[i] *= max(scalarAt(PEAK, i), TINY);
    } else if (FORMULA == MEASURED) {
        dst[i] = isMeasured(a[i]) ? 1.0 : 0.0;
    } else if (FORMULA == MISFIT) {
        dst[i] = isMeasured(a[i]) ? a[i] - dst[i] : 0.0;
    } else if (FORMULA == KEEP) {
        dst[i] = isMeasured(a[i]) ? dst[i] : 0.0;
    } else if (FORMULA == SEEN) {
        dst[i] = a[i] > LEAST_WEIGHT ? 1.0 : 0.0;
    } else if (FORMULA == INVERT) {
        dst[i] = dst[i] > LEAST_WEIGHT ? 1.0 / (dst[i] + constant) : 0.0;
    } else if (FORMULA == MULTIPLY) {
        dst[i] *= a[i];
    } else if (FORMULA == DESCEND) {
        dst[i] = max(dst[i] + a[i] * b[i], constant);
    } else if (FORMULA == ADVANCE) {
        dst[i] += constant * ratioAt(i) * a[i];
    } else if (FORMULA == TURN) {
        dst[i] = a[i] + ratioAt(i) * dst[i];
    } else if (FORMULA == REFLECT) {
        dst[i] = 2.0 * a[i] - dst[i];
    } else if (FORMULA == RELAX) {
        dst[i] = (dst[i] + a[i] * b[i]) / (1.0 + b[i]);
    }
}
