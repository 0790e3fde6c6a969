#version 450
#extension GL_GOOGLE_include_directive : require
// Prefix sums for GPUs: a group takes a tile. It is loaded and stored in coalesced rows, and in between each
// thread sums ITEMS neighbours in shared memory.

#include "scan.glsl"
#include "group_scan.glsl"

// Odd, so that threads ITEMS apart use different banks.
const uint ITEMS = 15;
shared uint staged[GROUP * ITEMS]; // tileSize must match

void main() {
    uint thread = gl_LocalInvocationIndex, tile = GROUP_ID.x, first = tile * tileSize;
    uint sum = 0;
    if (REDUCE) {
        for (uint item = 0; item < ITEMS; item++) {
            sum += term(first + item * GROUP + thread);
        }
        sum += sumBefore(sum);
        if (thread == GROUP - 1) {
            dst[tile] = sum;
        }
        return;
    }

    for (uint item = 0; item < ITEMS; item++) {
        staged[item * GROUP + thread] = term(first + item * GROUP + thread);
    }
    barrier();
    for (uint item = 0; item < ITEMS; item++) {
        sum += staged[thread * ITEMS + item];
    }
    sum = sumBefore(sum) + (hasBefore ? before[tile] : 0);
    for (uint item = 0; item < ITEMS; item++) {
        uint own = staged[thread * ITEMS + item];
        staged[thread * ITEMS + item] = result(sum, own);
        sum += own;
    }
    barrier();
    for (uint item = 0; item < ITEMS; item++) {
        uint i = item * GROUP + thread;
        if (first + i < dstCount) {
            dst[first + i] = staged[i];
        }
    }
}
