// What the two kernels share that pair a band's rows: see fourier_pair.comp.

#include "fourier.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    ivec2 size; // of the grid
    int firstColumn;
    int columns;
    int firstRow; // of pair 0, counted from the reference pixel
    int pairs;
};

int wrapped(int row) { return row < 0 ? row + size.y : row; }
