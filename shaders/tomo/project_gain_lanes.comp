#version 450
#extension GL_GOOGLE_include_directive : require
// Multiplies the rays of a pass's angles by their gains, so that project_cone_pixels_lanes.comp takes no square roots.
//
// gained: (end - first, bins, ray depth). The other buffers are as in project.glsl.
// x runs over bins and their depth, and y over those angles.

#include "project.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Gained { float gained[]; };
layout(binding = 1) readonly buffer Rays { float rays[]; };

void main() {
    int place = int(THREAD_ID.x), angle = first + int(THREAD_ID.y), count = bins * rayDepth;
    if (place < count) {
        Line line = lineOf(views[angle], float(place / rayDepth));
        gained[(angle - first) * count + place] = gain(line, float(place % rayDepth) + firstV) * rays[angle * count + place];
    }
}
