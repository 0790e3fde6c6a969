// Furthest-point sampling of clouds that fit a group's registers, measuring every point at every step.
//
// coords: (clouds, 3, pointCount). samples: (clouds, sampleCount), which starts at zero; those from 1 to endStep are
// written. A group has a cloud, along y, and a thread has POINTS points, a group's width apart.

#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint POINTS = 1;

#include "../include/dispatch.glsl"
#include "vote.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint sampleCount;
    uint endStep;
};

layout(binding = 0) readonly buffer Coords { Real coords[]; };
layout(binding = 1) writeonly buffer Samples { uint samples[]; };

Real3 pointAt(uint index) { return POSITION_AT(coords, GROUP_ID.y * 3 * pointCount, pointCount, index); }

void main() {
    // A point at distance 0 loses to point 0, so that is the distance of padding and of points that are not finite.
    Real3 position[POINTS];
    Real nearest[POINTS];
    [[unroll]] for (uint p = 0; p < POINTS; p++) {
        uint index = p * THREADS + SELF;
        position[p] = pointAt(min(index, pointCount - 1));
        nearest[p] = all(bvec3(index > 0, index < pointCount, isFinitePosition(position[p]))) ? infinity() : 0.0;
    }
    openVotes();

    uint last = 0;
    for (uint step = 1; step < endStep; step++) {
        Real3 centre = pointAt(last);
        Claim own = Claim(0.0, SELF);
        [[unroll]] for (uint p = 0; p < POINTS; p++) {
            Real distance = squaredNorm(position[p] - centre);
            nearest[p] = isBelow(distance, nearest[p]) ? distance : nearest[p];
            if (nearest[p] > own.distance) {
                own = Claim(nearest[p], p * THREADS + SELF);
            }
        }
        last = furthestOf(own);
        if (SELF == 0) {
            samples[GROUP_ID.y * sampleCount + step] = last;
        }
    }
}
