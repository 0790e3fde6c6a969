#version 450
#extension GL_GOOGLE_include_directive : require
// Adds the dual's divergence to a volume: the gradient's transpose, negated.
// Buffers and threads are as in solver_variation.glsl. The dual's further row is above.

#include "solver_variation.glsl"

layout(binding = 0) buffer Volume { float volume[]; };
layout(binding = 1) readonly buffer Dual { float dual[]; };

void main() {
    int place = int(THREAD_ID.x), row = int(THREAD_ID.y), rowLength = width * depth;
    if (place >= rowLength || row >= rows) {
        return;
    }
    int dualRow = row + int(hasNeighbour);
    bvec3 hasPrevious = bvec3(place >= depth, dualRow > 0, place % depth > 0);
    ivec3 back = ivec3(hasPrevious) * ivec3(depth, AXES * rowLength, 1);

    float sum = 0.0;
    [[unroll]] for (int axis = 0; axis < AXES; axis++) {
        int at = (dualRow * AXES + axis) * rowLength + place;
        sum += dual[at] - float(hasPrevious[axis]) * dual[at - back[axis]];
    }
    volume[row * rowLength + place] += sum;
}
