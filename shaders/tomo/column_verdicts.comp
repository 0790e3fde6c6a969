#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Holds each column's habits against those of the columns on both sides, and finds the sharp edges in the level.
// See tomo.RemoveRings for the rules.
//
// verdicts, habits: (slices, bins), with at least two bins. One thread for each column: x is the bin and y the slice.

#include "../include/dispatch.glsl"
#include "column.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    float scatter; // a ratio between columns' habits that chance does not reach
};

layout(binding = 0) writeonly buffer Verdicts { vec2 verdicts[]; };
layout(binding = 1) readonly buffer Habits { vec4 habits[]; };
layout(binding = 2) buffer Tally { TALLY };

const int SIDE = 9;         // columns, whose median stands up to four more bad ones
const int FROZEN_SIDES = 3; // so many times as far is searched beside a column that does not move at all
const float FROZEN = 1e-5, NEGLIGIBLE = 0.005;

#define HABITS(bin) habits[int(GROUP_ID.y) * bins + clamp(bin, 0, bins - 1)]

// least keeps the lower half of SIDE values in order, and so ends with their median.
vec4 least[SIDE / 2 + 1];

void forget() {
    [[unroll]] for (int i = 0; i <= SIDE / 2; i++) {
        least[i] = vec4(3e38);
    }
}

void keep(vec4 value) {
    [[unroll]] for (int i = 0; i <= SIDE / 2; i++) {
        vec4 lower = min(value, least[i]);
        value = max(value, least[i]);
        least[i] = lower;
    }
}

// sideOf returns the median habits of the columns next to a bin in one direction.
vec4 sideOf(int bin, int direction) {
    forget();
    [[dont_unroll]] for (int i = 1; i <= SIDE; i++) {
        keep(HABITS(bin + i * direction));
    }
    return least[SIDE / 2];
}

bool isBad(int bin) {
    // An end of the detector has only one side, which serves twice.
    ivec2 directions = ivec2(bin == 0 ? 1 : -1, bin == bins - 1 ? -1 : 1);
    bool atEnd = directions.x == directions.y;
    vec4 own = HABITS(bin), lower, higher;
    vec2 liveliest = vec2(0.0);
    float nextRoughness = HABITS(bin + directions.x).ROUGHNESS;
    [[dont_unroll]] for (int far = 0; far < FROZEN_SIDES; far++) {
        vec4 left = sideOf(bin + far * SIDE * directions.x, directions.x);
        vec4 right = sideOf(bin + far * SIDE * directions.y, directions.y);
        liveliest = max(liveliest, vec2(left.ROUGHNESS, right.ROUGHNESS));
        if (far == 0) {
            lower = min(left, right);
            higher = max(left, right);
        }
        if (own.ROUGHNESS > FROZEN) {
            break;
        }
    }
    float lively = atEnd ? lower.ROUGHNESS : min(liveliest.x, liveliest.y);
    // A simulation with no noise has still columns that are sound. Its air is still too, or fades towards the end.
    bool noisy = max(HABITS(1).ROUGHNESS, HABITS(bins - 2).ROUGHNESS) > FROZEN && (!atEnd || nextRoughness > 0.6 * lively);
    bool stuck = noisy && lively > 0.1 * NEGLIGIBLE && 2.0 * scatter * own.ROUGHNESS < lively;

    // At the edge of something real the two neighbours differ from each other, and by more than a fault would.
    float allowed = scatter * exp(0.5 * clamp(own.LEVEL - higher.LEVEL, 0.0, 3.0)); // fewer photons make more noise
    bool flickers = own.ROUGHNESS > max(allowed * higher.ROUGHNESS, max(0.45 * own.GAP, NEGLIGIBLE));
    bool strays = !atEnd && own.STRAYING > 1.5 * max(allowed * higher.STRAYING, max(own.GAP, NEGLIGIBLE));
    return stuck || flickers || strays;
}

float slopeAt(int bin) {
    return HABITS(bin + 1).LEVEL - HABITS(bin).LEVEL;
}

// jumpOver returns the step from a bin to the next, less the slope on both sides, if it is far more than those slopes
// differ. That tells a stripe from a cylinder or a tube, whose level curves up to its edge.
float jumpOver(float slope, vec2 sides, vec2 unevenness) {
    float jump = slope - 0.5 * (sides.x + sides.y);
    float doubt = abs(sides.x - sides.y) + max(unevenness.x, unevenness.y);
    return abs(jump) > max(4.0 * doubt, NEGLIGIBLE) ? jump : 0.0;
}

// jumpAt tries sides of SIDE bins, for a blurred edge, and of three, for a sharp one on a curve.
float jumpAt(int bin) {
    vec2 last = vec2(slopeAt(bin - 1), slopeAt(bin + 1));
    vec4 near;
    forget();
    [[dont_unroll]] for (int i = 1; i <= SIDE; i++) {
        vec2 next = vec2(slopeAt(bin - 1 - i), slopeAt(bin + 1 + i));
        keep(vec4(last, abs(next - last)));
        near = i == 3 ? least[1] : near;
        last = next;
    }
    vec4 far = least[SIDE / 2];
    float blurred = jumpOver(slopeAt(bin), far.xy, far.zw), sharp = jumpOver(slopeAt(bin), near.xy, far.zw);
    return sharp != 0.0 ? sharp : blurred;
}

void main() {
    int bin = int(THREAD_ID.x);
    if (bin >= bins) {
        return;
    }
    bool bad = isBad(bin);
    verdicts[int(GROUP_ID.y) * bins + bin] = vec2(bad, jumpAt(bin));
    if (bad) {
        atomicAdd(badColumns, 1);
        atomicMax(lastBadColumn, bin);
    }
}
