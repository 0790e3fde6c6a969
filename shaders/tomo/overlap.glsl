// What the two kernels of tomo.WeighOverlap share: their parameters and the weights.

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint wideBins;
    uint before; // zeros before the detector's first bin
    uint rows;
    float axis;
};

layout(binding = 1) readonly buffer Narrow { float narrow[]; };
layout(binding = 2) readonly buffer Shift { float shift; };

const float LEAST_TAPER = 16.0;

// The weight is 1 plus an odd function of the way from the axis, so a ray's and its opposite's sum to 2.
float weightAt(float bin, float centre) {
    float left = centre + 0.5, right = float(bins) - left;
    float near = max(min(left, right), 1e-3), taper = min(near, max(abs(right - left), LEAST_TAPER));
    float outwards = left <= right ? bin - centre : centre - bin;
    return 1.0 + sign(outwards) * smoothstep(0.0, 1.0, (abs(outwards) - (near - taper)) / taper);
}
