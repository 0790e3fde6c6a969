// What the two kernels share that cut windows from rows: see fourier_window.comp.

#include "fourier.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int period;
    int angles;
    int bins;
    int sliceStride;
};

layout(binding = 1) readonly buffer Rows { float rows[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };

// A Pair is the two rows of a window. A last odd row is both.
struct Pair {
    ivec2 angles, feet;
    int start; // of the window
};

Pair ownPair() {
    int pair = int(GROUP_ID.y), even = 2 * pair, odd = min(even + 1, angles - 1);
    int start = (int(GROUP_ID.z) * ((angles + 1) / 2) + pair) * period;
    return Pair(ivec2(even, odd), ivec2(footOf(rays[even]).bin, footOf(rays[odd]).bin), start);
}

int rowStart(int angle) { return int(GROUP_ID.z) * sliceStride + angle * bins; }

// Returns how far a point of a window is from the foot.
int offsetOf(int at) { return 2 * at < period ? at : at - period; }

// The detector covers [0, bins) and its last cell is flat. Half weights on both ends keep that area.
float weighed(float nearest, int bin) {
    return bin < 0 || bin > bins ? 0.0 : bin == 0 || bin == bins ? 0.5 * nearest : nearest;
}
