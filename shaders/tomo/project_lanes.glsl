// What the projector's kernels share on a lavapipe with vector loads: see ../include/lanes.glsl.
// Buffers are as in project.glsl, with a depth of LANES slices. The output is bound twice, to be read and written.
//
// A group makes LANES neighbouring outputs in every slice. Entries of the matrix are worked out with an output in each
// lane, and applied with a slice in each lane, so that an entry costs one vector load and one multiply-add.

#include "../include/lanes.glsl"
#include "project.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 1) const int COUNT = 16; // steps or angles in a pass

layout(binding = 0) writeonly buffer Dst { u64vec2 dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };
layout(binding = 3) readonly buffer Earlier { float earlier[]; };

DEFINE_RUN_LOAD(srcRun, float, src, 4)
DEFINE_RUN_LOAD(earlierRun, float, earlier, 4)

float sums[LANES];

// Each lane gives the index of its output, or of an input and its weight.
void begin(int index) {
#define LOAD(i) sums[i] = earlierRun(subgroupBroadcast(uint(index), i) * LANES);
    EACH_LANE(LOAD)
#define CLEAR(i) sums[i] = accumulate ? sums[i] : 0.0;
    EACH_LANE(CLEAR)
}

void add(int index, float weight) {
#define ADD(i) sums[i] = fma(subgroupBroadcast(weight, i), srcRun(subgroupBroadcast(uint(index), i) * LANES), sums[i]);
    EACH_LANE(ADD)
}

// Lanes past the end of a row repeat its last output, and so store the same value again.
void finish(int index) {
#define STORE(i) STORE_FLOAT_RUN(dst, subgroupBroadcast(uint(index), i) * 2, sums[i])
    EACH_LANE(STORE)
}
