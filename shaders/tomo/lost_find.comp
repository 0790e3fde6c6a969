#version 450
#extension GL_GOOGLE_include_directive : require
// Marks the rows that had no beam. See tomo.PatchLost for the rule.
//
// lost: (slices, angles), 1 or 0. levels: (slices, 2, angles) from lost_levels, and means: (slices, 2) of those.
// order: the angles' indices as they go round, with SKIPPED on those that the caller gave up.
// One thread for each row: x is its place in that order and y its slice.

#include "../include/dispatch.glsl"
#include "lost.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int angles;
    bool search;
};

layout(binding = 0) writeonly buffer Lost { uint lost[]; };
layout(binding = 1) readonly buffer Levels { float levels[]; };
layout(binding = 2) readonly buffer Means { vec2 means[]; };
layout(binding = 3) readonly buffer Order { uint order[]; };

const float DIM = 1.0 / 4.0, BLACK = 1.0 / 200.0;

float levelAt(int place) { return levels[2 * GROUP_ID.y * angles + (order[place] & ~SKIPPED)]; }

// endsAbruptly follows a run of dim rows one way, and tells whether the beam comes back in one step.
bool endsAbruptly(int place, int step, float dim) {
    float last = levelAt(place);
    for (int away = 1; away <= LONGEST_WALK; away++) {
        int next = place + away * step;
        if (next < 0 || next >= angles) {
            return false;
        }
        float level = levelAt(next);
        if (level >= dim) {
            return last < DIM * level;
        }
        last = level;
    }
    return true;
}

bool hadNoBeam(int place) {
    float usual = means[GROUP_ID.y].x, noise = means[GROUP_ID.y].y, level = levelAt(place);
    if (usual <= noise || level >= DIM * usual) { // a sinogram outside the beam has nothing to lose
        return false;
    }
    return level < BLACK * usual || endsAbruptly(place, -1, DIM * usual) || endsAbruptly(place, 1, DIM * usual);
}

void main() {
    int place = int(THREAD_ID.x);
    if (place < angles) {
        bool skipped = (order[place] & SKIPPED) != 0;
        lost[GROUP_ID.y * angles + (order[place] & ~SKIPPED)] = uint(skipped || search && hadNoBeam(place));
    }
}
