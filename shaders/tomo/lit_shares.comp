#version 450
#extension GL_GOOGLE_include_directive : require
// Hands each lost row's weight to the rows on either side of it, more to the nearer.
//
// shares, lost: (slices, angles). directions: the angles as they go round a half turn.
// One thread for each row: x is its place among the directions and y its slice.

#include "../include/dispatch.glsl"
#include "lost.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int angles;
    float reach; // in radians: a row stands in for none that is further away
};

struct Direction {
    uint index;
    float weight;
    float gap; // to the next, and above 0
};

layout(binding = 0) writeonly buffer Shares { float shares[]; };
layout(binding = 1) readonly buffer Lost { uint lost[]; };
layout(binding = 2) readonly buffer Directions { Direction directions[]; };

bool isLost(int place) { return lost[GROUP_ID.y * angles + directions[place].index] != 0; }

// inherited is what a row gets from the run of lost ones on one side.
float inherited(int place, int step) {
    float away = 0.0, weight = 0.0, moment = 0.0;
    for (int i = 0; i < LONGEST_WALK; i++) {
        int next = (place + step + angles) % angles;
        away += directions[step > 0 ? place : next].gap;
        if (!isLost(next)) {
            break;
        }
        float taken = away <= reach ? directions[next].weight : 0.0;
        weight += taken;
        moment += taken * away;
        place = next;
    }
    return weight - moment / away;
}

void main() {
    int place = int(THREAD_ID.x);
    if (place < angles) {
        float share = isLost(place) ? 0.0 : directions[place].weight + inherited(place, -1) + inherited(place, 1);
        shares[GROUP_ID.y * angles + directions[place].index] = share;
    }
}
