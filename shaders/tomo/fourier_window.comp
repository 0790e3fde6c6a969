#version 450
#extension GL_GOOGLE_include_directive : require
// Cuts from each row the period of bins around its foot, with zeros off the detector. The foot comes first and
// the bins to its left wrap round to the end. Rows 2i and 2i + 1 become the two parts of one complex window.
//
// windows: (slices, pairs, period). rows: (slices, angles, bins), sliceStride apart. rays: one for each angle.
// x runs along a window, RUN points to a thread and a group's width apart. y is the pair and z the slice.

#include "fourier_window.glsl"

const int RUN = 4;
layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Windows { complex windows[]; };

float sampleAt(int angle, int bin) { return weighed(rows[rowStart(angle) + clamp(bin, 0, bins - 1)], bin); }

void main() {
    Pair pair = ownPair();
    [[unroll]] for (int i = 0; i < RUN; i++) {
        int at = int((GROUP_ID.x * RUN + i) * gl_WorkGroupSize.x + gl_LocalInvocationID.x);
        if (at < period) {
            ivec2 bin = pair.feet + offsetOf(at);
            windows[pair.start + at] = complex(sampleAt(pair.angles.x, bin.x), sampleAt(pair.angles.y, bin.y));
        }
    }
}
