#version 450
#extension GL_GOOGLE_include_directive : require
// Transposes through shared memory, so that reads and writes are both coalesced.
//
// x runs along the source's rows. A group moves one 32 x 32 tile.

#include "transpose.glsl"

const uint TILE = 32, ROWS = 4;
layout(local_size_x = TILE, local_size_y = ROWS) in;

// The extra column puts each element of a column in its own bank.
shared uint tile[TILE][TILE + 1];

void main() {
    uvec2 corner = GROUP_ID.xy * TILE, thread = gl_LocalInvocationID.xy;
    for (uint step = 0; step < TILE; step += ROWS) {
        uvec2 at = corner + uvec2(thread.x, thread.y + step);
        if (all(lessThan(at, size))) {
            tile[thread.y + step][thread.x] = src[place(srcStart, srcStride, at)];
        }
    }
    barrier();
    for (uint step = 0; step < TILE; step += ROWS) {
        uvec2 at = corner + uvec2(thread.y + step, thread.x);
        if (all(lessThan(at, size))) {
            dst[place(dstStart, dstStride, at)] = tile[thread.x][thread.y + step];
        }
    }
}
