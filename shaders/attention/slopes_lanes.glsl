// A sample's slopes, as in slopes.glsl, for the kernels of lanes.glsl. gradOutput: (rows, units).

layout(binding = 2) readonly buffer GradOutput { float gradOutput[]; };

DEFINE_UNIT_LOAD(gradientUnit, gradOutput)

float gradient[UNITS]; // of the subgroup's row

void loadGradient(uint row) {
    [[unroll]] for (uint u = 0; u < UNITS; u++) gradient[u] = gradientUnit(row * UNITS, u);
}

// Each lane keeps one of two vectors, by a bit of its number, and adds to it the part that its partner has.
float fold(float even, float odd, uint bit) {
    bool upper = (LANE & bit) != 0;
    return (upper ? odd : even) + subgroupShuffle(upper ? even : odd, LANE ^ bit);
}

// Gives lane i the sum over all lanes of parts[i].
float sumsByLane(float parts[LANES]) {
    float low = fold(fold(parts[0], parts[1], 1), fold(parts[2], parts[3], 1), 2);
    float high = fold(fold(parts[4], parts[5], 1), fold(parts[6], parts[7], 1), 2);
    return fold(low, high, 4);
}

#define MULTIPLY(holder) \
    [[unroll]] for (uint u = 0; u < UNITS; u++) parts[holder] = fma(gradient[u], UNIT_AT(corner, holder, u), parts[holder]);

// Returns the slopes of this lane's sample in a round.
vec4 ownSlopes(Sample one, uint round) {
    vec4 products;
    [[unroll]] for (int c = 0; c < 4; c++) {
        uint corner = one.corners[c] == ABSENT ? 0 : one.corners[c];
        float parts[LANES] = {0, 0, 0, 0, 0, 0, 0, 0};
        FOR_EACH_LANE(MULTIPLY)
        products[c] = sumsByLane(parts);
    }
    return slopesOf(one, mix(products, vec4(0.0), equal(one.corners, uvec4(ABSENT))));
}
