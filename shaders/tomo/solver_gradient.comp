#version 450
#extension GL_GOOGLE_include_directive : require
// Steps the dual along the volume's gradient, and shortens each of its vectors to at most the weight.
// Buffers and threads are as in solver_variation.glsl. The volume's further row is below.

#include "solver_variation.glsl"

layout(binding = 0) buffer Dual { float dual[]; };
layout(binding = 1) readonly buffer Volume { float volume[]; };
layout(binding = 2) readonly buffer Scalars { float scalars[]; };

void main() {
    int place = int(THREAD_ID.x), row = int(THREAD_ID.y), rowLength = width * depth;
    if (place >= rowLength || row >= rows) {
        return;
    }
    int at = row * rowLength + place, dualAt = row * AXES * rowLength + place;
    bvec3 hasNext = bvec3(place + depth < rowLength, row + 1 < rows || hasNeighbour, place % depth + 1 < depth);
    ivec3 next = at + ivec3(hasNext) * ivec3(depth, rowLength, 1);

    float own = volume[at];
    vec3 vector = vec3(0.0);
    [[unroll]] for (int axis = 0; axis < AXES; axis++) {
        vector[axis] = dual[dualAt + axis * rowLength] + stepSize * (volume[next[axis]] - own);
    }
    int problem = AXES == 3 ? 0 : place % depth;
    float longest = roughWeight * scalars[ROUGHNESS * ROW_LENGTH + problem];
    if (weight > 0.0) {
        longest = weight / max(scalars[PEAK * ROW_LENGTH + problem], TINY);
    }
    vector *= min(longest / max(length(vector), TINY), 1.0);
    [[unroll]] for (int axis = 0; axis < AXES; axis++) {
        dual[dualAt + axis * rowLength] = vector[axis];
    }
}
