// What the solvers' kernels share. Their arrays have the projector's layout, with the slices last, so element i
// belongs to problem i % problems. Each slice is a problem, except that a cone beam's volume is a single one.

#include "../include/dispatch.glsl"

// The table of scalars has a row for each, with one value for each problem. See solver_kernels.go.
const int ROW_LENGTH = 64;
const int PEAK = 0, ROUGHNESS = 1;

// A ray that is not finite was not measured.
bool isMeasured(float ray) {
    return (floatBitsToUint(ray) & 0x7fffffffu) < 0x7f800000u;
}

// TINY is the least divisor. Data are divided by their peak, so that sums of squares stay within float32.
const float TINY = 1e-30;
