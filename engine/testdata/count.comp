#version 450
// One group. Each thread counts to its own limit twice, and writes the total. A limit is at least 1: a lane that
// reads 0 for it never stops.

layout(local_size_x_id = 0, local_size_y_id = 1) in;

layout(binding = 0) writeonly buffer Counts { uint counts[]; };
layout(binding = 1) readonly buffer Limits { uint limits[]; };

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint count = 0;
    for (int lap = 0; lap < 2; lap++) {
        for (uint i = 1; i != limits[thread]; i++) {
            count++;
        }
        count++;
    }
    counts[thread] = count;
}
