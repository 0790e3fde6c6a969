#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// The segmented copy. Edges offsets[s] to offsets[s + 1] of the destination come from addresses[s] onwards.
// dst and src are windows, and an edge that is outside either is left to another dispatch.
//
// Groups divide the destination's edges, not the segments, so degrees have no bearing on the balance.
// A group takes BLOCKS blocks, and a thread ITEMS edges of each: it finds their segments, then loads them all,
// then stores them all. A cell is the edges that share a word, or one larger edge. It has one writer, and
// neighbouring threads take neighbouring cells.

#include "common.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint BLOCKS = 1;
// The whole group walks the segments together. On a CPU that takes scalar loads, which cost far less than
// gathers. Otherwise each thread searches for itself.
layout(constant_id = 2) const bool LOCKSTEP = false;
layout(constant_id = 3) const uint BYTES = 4; // of an edge
// src holds one number for each segment, and the segment's edges count up from it.
layout(constant_id = 4) const bool COUNT_UP = false;

const uint ITEMS = 8, GROUP = gl_WorkGroupSize.x, BLOCK = GROUP * ITEMS;
const uint CELL_EDGES = BYTES < 4 ? 4 / BYTES : 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint segments;
    uint dstFirst;
    uint dstCount;
    uint srcFirst; // an address
    uint srcCount;
};

layout(binding = 0) buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };
layout(binding = 2) readonly buffer Offsets { uint offsets[]; };
layout(binding = 3) readonly buffer Addresses { uint addresses[]; };

// The current segment. Added to one of its edges, origin.x gives the place in src, and origin.yz the number
// that COUNT_UP writes.
uint segment, start, end;
uvec3 origin = uvec3(0);

void enter(uint s) {
    segment = s;
    origin.x = addresses[s] - srcFirst - start;
    if (COUNT_UP) {
        uvec2 first = INTEGER(src, BYTES == 8, s);
        origin.yz = first - uvec2(start, uint(first.x < start));
    }
}

// Enters the segment of an edge, which is known to be from low to high.
void bisect(uint edge, uint low, uint high) {
    while (low < high) {
        uint middle = (low + high) / 2;
        bool beyond = offsets[middle + 1] <= edge;
        low = beyond ? middle + 1 : low;
        high = beyond ? high : middle;
    }
    start = offsets[low];
    end = offsets[low + 1];
    enter(low);
}

// Moves on to a later edge's segment. Steps grow, so that a long run of empty segments is soon passed.
void advance(uint edge) {
    start = end;
    end = offsets[segment + 2];
    if (edge < end) {
        enter(segment + 1);
        return;
    }
    uint low = segment + 2, high = low;
    for (uint step = 2; high < segments - 1 && offsets[high + 1] <= edge; step *= 4) {
        low = high + 1;
        high = min(high + step, segments - 1);
    }
    bisect(edge, low, high);
}

// Touches the source of the coming segments, a thread for each, so that a CPU waits for their cache lines
// together and not one by one.
void prefetch(uint stop) {
    const uint MOST_SEGMENTS = 512, ROWS = 3;
    uint sum = 0;
    for (uint s = segment; s < min(segment + MOST_SEGMENTS, segments) && offsets[s] < stop; s += ROWS * GROUP) {
        uvec3 words[ROWS]; // at the start, middle and end of a segment
        [[unroll]] for (uint row = 0; row < ROWS; row++) {
            uint own = min(s + row * GROUP + gl_LocalInvocationIndex, segments - 1);
            uint from = addresses[own] - srcFirst, degree = offsets[own + 1] - offsets[own];
            words[row] = min(from + uvec3(0, degree / 2, degree - 1), srcCount - 1) / CELL_EDGES * max(BYTES / 4, 1);
        }
        [[unroll]] for (uint i = 0; i < 3 * ROWS; i++) {
            sum += src[words[i % ROWS][i / ROWS]];
        }
    }
    if (sum == 1 && segments == 0) { // never, but it keeps the loads
        dst[0] = sum;
    }
}

uint edgeOf(uint block, uint item) {
    return block + (item / CELL_EDGES * GROUP + gl_LocalInvocationIndex) * CELL_EDGES + item % CELL_EDGES;
}

// An edge that is not in the window gets some value that is. That is cheaper than a branch.
uvec2 load(uint edge, uvec3 origin) {
    uint from = min(edge + origin.x, srcCount - 1);
    if (COUNT_UP) {
        return origin.yz + uvec2(edge, uint(origin.y + edge < edge));
    }
    return BYTES == 8 ? INTEGER(src, true, from) : uvec2(src[from / CELL_EDGES] >> (from % CELL_EDGES * BYTES * 8), 0);
}

// Copies those edges of a block that are from firstEdge to endEdge.
void copyBlock(uint block, uint firstEdge, uint endEdge) {
    uvec3 origins[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        origins[item] = origin;
    }
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        if (!LOCKSTEP && edgeOf(block, item) >= end && edgeOf(block, item) < endEdge) {
            advance(edgeOf(block, item));
        }
        // NVK does not unroll a loop around a loop, and would keep an array indexed by item in memory.
        [[unroll]] for (uint i = 1; i < ITEMS; i++) {
            origins[i - 1] = origins[i];
        }
        origins[ITEMS - 1] = origin;
    }
    while (LOCKSTEP && end < min(block + BLOCK, endEdge)) {
        advance(end);
        [[unroll]] for (uint item = 0; item < ITEMS; item++) {
            origins[item] = edgeOf(block, item) >= start ? origin : origins[item];
        }
    }

    bool live[ITEMS];
    uvec2 values[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        uint edge = edgeOf(block, item);
        live[item] = all(lessThan(uvec2(edge - firstEdge, edge + origins[item].x), uvec2(endEdge - firstEdge, srcCount)));
        values[item] = load(edge, origins[item]);
    }

    uint word = 0, filled = 0;
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        uint cell = (edgeOf(block, item) - dstFirst) / CELL_EDGES, part = item % CELL_EDGES;
        if (BYTES < 4) {
            uint mask = live[item] ? (BYTES == 1 ? 0xff : 0xffff) << (part * BYTES * 8) : 0;
            word = (part == 0 ? 0 : word) | ((values[item].x << (part * BYTES * 8)) & mask);
            filled = (part == 0 ? 0 : filled) | mask;
            if (part == CELL_EDGES - 1 && filled != 0) {
                dst[cell] = filled == ~0u ? word : word | (dst[cell] & ~filled);
            }
        } else if (live[item]) {
            dst[BYTES / 4 * cell] = values[item].x;
            if (BYTES == 8) {
                dst[2 * cell + 1] = values[item].y;
            }
        }
    }
}

void main() {
    uint firstEdge = max(offsets[0], dstFirst), endEdge = min(offsets[segments], dstFirst + dstCount);
    uint tile = firstEdge - (firstEdge - dstFirst) % CELL_EDGES + GROUP_ID.x * BLOCKS * BLOCK;
    if (max(firstEdge, tile) >= endEdge) {
        return;
    }
    endEdge = min(endEdge, tile + BLOCKS * BLOCK);
    bisect(clamp(LOCKSTEP ? tile : edgeOf(tile, 0), firstEdge, endEdge - 1), 0, segments - 1);
    if (LOCKSTEP && !COUNT_UP) {
        prefetch(endEdge);
    }
    for (uint block = tile; block < endEdge; block += BLOCK) {
        copyBlock(block, firstEdge, endEdge);
    }
}
