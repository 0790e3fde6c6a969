#version 450
#extension GL_GOOGLE_include_directive : require
// Cuts from each row the period of bins around its foot, with zeros off the detector. The foot comes first and
// the bins to its left wrap round to the end. Rows 2i and 2i + 1 become the two parts of one complex window.
//
// windows: (slices, pairs, period). rows: (slices, angles, bins), sliceStride apart. rays: one for each angle.
// x runs along a window, RUN points to a thread and a group's width apart. y is the pair and z the slice.

#include "fourier.glsl"

const int RUN = 4;
layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int period;
    int angles;
    int bins;
    int sliceStride;
};

layout(binding = 0) writeonly buffer Windows { complex windows[]; };
layout(binding = 1) readonly buffer Rows { float rows[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };

// The detector covers [0, bins) and its last cell is flat. Half weights on both ends keep that area.
float sampleAt(int angle, int bin) {
    float value = rows[int(GROUP_ID.z) * sliceStride + angle * bins + clamp(bin, 0, bins - 1)];
    return bin < 0 || bin > bins ? 0.0 : bin == 0 || bin == bins ? 0.5 * value : value;
}

void main() {
    int pair = int(GROUP_ID.y), start = (int(GROUP_ID.z) * ((angles + 1) / 2) + pair) * period;
    int even = 2 * pair, odd = min(even + 1, angles - 1);
    int evenFoot = footOf(rays[even]).bin, oddFoot = footOf(rays[odd]).bin;
    [[unroll]] for (int i = 0; i < RUN; i++) {
        int at = int((GROUP_ID.x * RUN + i) * gl_WorkGroupSize.x + gl_LocalInvocationID.x);
        if (at < period) {
            int offset = 2 * at < period ? at : at - period;
            windows[start + at] = complex(sampleAt(even, evenFoot + offset), sampleAt(odd, oddFoot + offset));
        }
    }
}
