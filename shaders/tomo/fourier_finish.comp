#version 450
#extension GL_GOOGLE_include_directive : require
// Crops transformed lines to the slice's width, undoes the bump's shading and parts each line into its two rows.
//
// slices: (slices, size.y, size.x). lines: (slices, pairs, lineLength).
// columnGains, rowGains: the factors of each pixel, one for each column and row.
// x runs along a row, RUN pixels to a thread and a group's width apart. y is the pair and z the slice.

#include "fourier_finish.glsl"

const int RUN = 4;
layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Slices { float slices[]; };
layout(binding = 1) readonly buffer Lines { complex lines[]; };
layout(binding = 2) readonly buffer ColumnGains { complex columnGains[]; };

void store(ivec2 pixel, float value) {
    slices[(int(GROUP_ID.z) * size.y + pixel.y) * size.x + pixel.x] = finished(pixel.x, pixel.y, value);
}

void main() {
    int pair = int(GROUP_ID.y), start = (int(GROUP_ID.z) * ((size.y + 1) / 2) + pair) * lineLength;
    [[unroll]] for (int i = 0; i < RUN; i++) {
        int column = int((GROUP_ID.x * RUN + i) * gl_WorkGroupSize.x + gl_LocalInvocationID.x);
        if (column < size.x) {
            complex both = times(lines[start + pointOf(column)], columnGains[column]);
            store(ivec2(column, 2 * pair), both.x);
            if (2 * pair + 1 < size.y) {
                store(ivec2(column, 2 * pair + 1), both.y);
            }
        }
    }
}
