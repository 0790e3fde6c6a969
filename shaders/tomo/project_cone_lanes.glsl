// What a cone beam's kernels share on a lavapipe with vector loads: see ../include/lanes.glsl.
// Buffers are as in project.glsl. The output is at least LANES deep.
//
// A group makes a run of LANES depths, along x, of LANES neighbouring outputs, along y. What lies within a slice is
// worked out with an output in each lane. Then each output takes its turn, with a depth in each lane: it loads a window
// of RUNS * LANES depths from an input, which holds all that its lanes need, and they pick theirs by shuffles.

#include "../include/lanes.glsl"
#include "project.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 1) const int COUNT = 8; // steps or angles in a pass
layout(constant_id = 2) const int RUNS = 2;  // or 3

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

DEFINE_RUN_LOAD(srcRun, float, src, 4)
DEFINE_RUN_LOAD(dstRun, float, dst, 4)

// The last run starts early, so that it is full.
int runStart(int depth) {
    return min(int(GROUP_ID.x * LANES), depth - int(LANES));
}

vec3 windowAt(int start) {
    vec3 window = vec3(0.0);
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        window[run] = srcRun(start + run * LANES);
    }
    return window;
}

float pick(vec3 window, int place) {
    float picked = subgroupShuffle(window[0], place & int(LANES - 1));
    [[unroll]] for (int run = 1; run < RUNS; run++) {
        picked = mix(picked, subgroupShuffle(window[run], place & int(LANES - 1)), place >= run * int(LANES));
    }
    return picked;
}

// earlierSums returns what the passes before this one left in an output's run.
float earlierSums(int index, int depth) {
    float earlier = dstRun(index * depth + runStart(depth));
    return mix(0.0, earlier, accumulate);
}

// store leaves out the depths that the run before has. It branches, so it must come after every load.
void store(int index, int depth, float sum) {
    int own = runStart(depth) + int(LANE);
    if (own >= int(GROUP_ID.x * LANES)) {
        dst[index * depth + own] = sum;
    }
}
