#version 450
#extension GL_GOOGLE_include_directive : require
// Weighs each row of a full turn for its overlap with the opposite row, and sets it among zeros in a wider one.
//
// wide: (rows, wideBins), which holds the zeros already. narrow: (rows, bins).
// shift: one float, added to the axis.
// x is a bin of the detector, and each group along y takes ROWS of them, which share their weights.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint wideBins;
    uint before; // zeros before the detector's first bin
    uint rows;
    float axis;
};

layout(binding = 0) buffer Wide { float wide[]; };
layout(binding = 1) readonly buffer Narrow { float narrow[]; };
layout(binding = 2) readonly buffer Shift { float shift; };

const uint ROWS = 16;
const float LEAST_TAPER = 16.0;

// The weight is 1 plus an odd function of the way from the axis, so a ray's and its opposite's sum to 2.
float weightAt(float bin) {
    float centre = axis + shift, left = centre + 0.5, right = float(bins) - left;
    float near = max(min(left, right), 1e-3), taper = min(near, max(abs(right - left), LEAST_TAPER));
    float outwards = left <= right ? bin - centre : centre - bin;
    return 1.0 + sign(outwards) * smoothstep(0.0, 1.0, (abs(outwards) - (near - taper)) / taper);
}

void main() {
    uint bin = THREAD_ID.x;
    if (bin >= bins) {
        return;
    }
    float weight = weightAt(float(bin));
    for (uint row = GROUP_ID.y * ROWS; row < min((GROUP_ID.y + 1) * ROWS, rows); row++) {
        wide[row * wideBins + before + bin] = weight * narrow[row * bins + bin];
    }
}
