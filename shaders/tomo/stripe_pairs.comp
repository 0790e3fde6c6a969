#version 450
#extension GL_GOOGLE_include_directive : require
// Pairs the edges in a sinogram's mean level into stripes, from left to right, and finds each stripe's offset.
//
// offsets, verdicts, habits: (slices, bins). offsets starts as zeros.
// A thread walks along SEGMENT bins, which is any usual detector whole: x is the slice and y the segment.

#include "../include/dispatch.glsl"
#include "column.glsl"

layout(local_size_x = 4) in;
layout(constant_id = 0) const int SEGMENT = 8192;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int slices;
    int widest;
    bool hasAxis;
    float axis;
};

layout(binding = 0) buffer Offsets { float offsets[]; };
layout(binding = 1) readonly buffer Verdicts { vec2 verdicts[]; };
layout(binding = 2) readonly buffer Habits { vec4 habits[]; };
layout(binding = 3) buffer Tally { TALLY };

const float MISMATCH = 0.35;   // between a stripe's two edges, as a share of the larger
const float PLAIN = 0.03;      // the least offset that is counted
const int MIRROR_REACH = 4;    // allows for an axis that is a little off, or leans

// An Edge is the jumps of one sign after the bins [first, end).
struct Edge {
    int first, end;
    float rise;
};

int start;

float levelAt(int bin) {
    return habits[start + clamp(bin, 0, bins - 1)].LEVEL;
}

// isMirrored reports whether the level also has a kink on the other side of the axis, as something real would.
bool isMirrored(Edge edge) {
    int mirror = int(floor(2.0 * axis - 0.5 * float(edge.first + edge.end) + 0.5));
    float kink = 0.0;
    for (int bin = mirror - MIRROR_REACH; bin <= mirror + MIRROR_REACH; bin++) {
        kink = max(kink, abs(levelAt(bin - 1) - 2.0 * levelAt(bin) + levelAt(bin + 1)));
    }
    return hasAxis && kink > 0.25 * abs(edge.rise) / float(edge.end - edge.first);
}

// takeOut sums the jumps across a stripe, and spreads over its width what the two edges leave over.
void takeOut(Edge opening, Edge closing) {
    float offset = 0.0, leak = (opening.rise + closing.rise) / float(closing.end - opening.first);
    bool holdsBadColumn = false;
    for (int bin = opening.first + 1; bin < closing.end; bin++) {
        bool onEdge = bin <= opening.end || bin > closing.first;
        offset += (onEdge ? verdicts[start + bin - 1].JUMP : 0.0) - leak;
        offsets[start + bin] = offset;
        holdsBadColumn = holdsBadColumn || verdicts[start + bin].IS_BAD != 0.0;
    }
    if (!holdsBadColumn && abs(opening.rise - closing.rise) > 2.0 * PLAIN) {
        atomicAdd(stripes, 1);
        atomicMax(lastStripe, (opening.first + closing.end) / 2);
    }
}

void main() {
    if (THREAD_ID.x >= slices) {
        return;
    }
    start = int(THREAD_ID.x) * bins;
    int first = int(GROUP_ID.y) * SEGMENT;
    Edge opening = Edge(0, 0, 0.0), edge = Edge(first, first, 0.0);
    for (int bin = first; bin < min(first + SEGMENT, bins); bin++) {
        float jump = verdicts[start + bin].JUMP;
        // This is a loop of one turn at most, so that every driver skips its loads between edges.
        while (edge.rise != 0.0 && jump * edge.rise <= 0.0) {
            bool inReach = opening.rise != 0.0 && edge.first - opening.first <= widest;
            if (inReach && abs(opening.rise + edge.rise) < MISMATCH * max(abs(opening.rise), abs(edge.rise))) {
                if (!isMirrored(opening) || !isMirrored(edge)) {
                    takeOut(opening, edge);
                }
                opening.rise = 0.0;
            } else if (!inReach || abs(edge.rise) > MISMATCH * abs(opening.rise)) {
                opening = edge;
            }
            edge.rise = 0.0;
        }
        edge = Edge(edge.rise == 0.0 ? bin : edge.first, bin + 1, edge.rise + jump);
    }
}
