// What the steps of Fourier backprojection share. See docs/fourier.md for the method.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "../fft/complex.glsl"
#include "ray.glsl"

// The gather works on square tiles of the grid, so every band of the grid has a multiple of TILE columns.
const int TILE = 4;

// Where the slice's reference pixel meets the detector: a bin, and an offset from it of at most a half.
struct Foot {
    int bin;
    float offset;
};

Foot footOf(Ray ray) {
    float whole = round(ray.coarse.z);
    precise float rest = (ray.coarse.z - whole) + ray.fine.z;
    return Foot(int(whole + round(rest)), rest - round(rest));
}
