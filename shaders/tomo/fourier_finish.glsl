// What the two kernels share that finish slices: see fourier_finish.comp.

#include "fourier.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    ivec2 size;
    int lineLength;
    int firstColumn;    // counted from the reference pixel
    vec2 circleCentre;
    float circleRadius; // pixels beyond it are zero
};

layout(binding = 3) readonly buffer RowGains { float rowGains[]; };

// Returns the point of a line that holds a column.
int pointOf(int column) {
    int x = firstColumn + column;
    return x < 0 ? x + lineLength : x;
}

// Applies the row's gain and the circle.
float finished(int column, int row, float value) {
    vec2 offset = vec2(column, row) - circleCentre;
    value *= rowGains[row];
    return dot(offset, offset) > circleRadius * circleRadius ? 0.0 : value;
}
