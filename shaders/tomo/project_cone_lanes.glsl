// What a cone beam's kernels share on a lavapipe with vector loads: see ../include/lanes.glsl.
// Buffers are as in project.glsl. The input is at least 2 * LANES deep, and the output LANES.
//
// A group makes a run of LANES depths, along x, of LANES neighbouring outputs, along y. What lies within a slice is
// worked out with an output in each lane. Then each output takes its turn, with a depth in each lane: it loads a window
// of 2 * LANES depths from an input, which holds all that its lanes need, and they pick theirs by shuffles.

#include "../include/lanes.glsl"
#include "project.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 1) const int COUNT = 8; // steps or angles in a pass

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

DEFINE_RUN_LOAD(srcRun, float, src, 4)
DEFINE_RUN_LOAD(dstRun, float, dst, 4)

#define EACH_LANE(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)

// The last run starts early, so that it is full.
int runStart(int depth) {
    return min(int(GROUP_ID.x * LANES), depth - int(LANES));
}

// windowStart takes each lane's first index, which rises with the lane.
int windowStart(int index, int depth) {
    return min(subgroupBroadcast(index, 0), depth - 2 * int(LANES));
}

vec2 windowAt(int start) {
    return vec2(srcRun(start), srcRun(start + LANES));
}

float pick(vec2 window, int place) {
    vec2 both = subgroupShuffle(window, place & int(LANES - 1));
    return mix(both.x, both.y, place >= int(LANES));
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
