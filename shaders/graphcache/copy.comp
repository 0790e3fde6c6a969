#version 450
#extension GL_GOOGLE_include_directive : require
// The segmented copy. Edges offsets[s] to offsets[s + 1] of the destination come from addresses[s] onwards.
// dst and src are windows, and an edge that is outside either is left to another dispatch.
//
// Threads divide the destination's edges, not the segments, so degrees have no bearing on the balance.
// A cell is the edges that share a word, or one larger edge, and has one writer. A thread takes ITEMS cells,
// STRIDE apart: neighbouring threads take neighbouring cells on a GPU, and separate runs on a CPU.

#include "common.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint STRIDE = 1;
layout(constant_id = 2) const uint ITEMS = 1;
layout(constant_id = 3) const uint BYTES = 4; // of an edge
// src holds one number for each segment, and the segment's edges count up from it.
layout(constant_id = 4) const bool COUNT_UP = false;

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

// The segment that the thread is in.
uint segment, start, end;
uint displacement; // from an edge of the destination to its place in src

void enter(uint s) {
    segment = s;
    displacement = addresses[s] - srcFirst - start;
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

// Moves on to a later edge's segment. Steps double, so that a long run of empty segments is soon passed.
void advance(uint edge) {
    start = end;
    end = offsets[segment + 2];
    if (edge < end) {
        enter(segment + 1);
        return;
    }
    uint low = segment + 2, high = low;
    for (uint step = 2; high < segments - 1 && offsets[high + 1] <= edge; step *= 2) {
        low = high + 1;
        high = min(high + step, segments - 1);
    }
    bisect(edge, low, high);
}

// Reports whether this dispatch has an edge's value, and if so gives it.
bool fetch(uint edge, out uvec2 value) {
    if (edge >= end) {
        advance(edge);
    }
    uint from = edge + displacement;
    value = uvec2(0);
    if (from >= srcCount) {
        return false;
    }
    if (COUNT_UP) {
        value = INTEGER(src, BYTES == 8, segment);
        uint carry;
        value.x = uaddCarry(value.x, edge - start, carry);
        value.y += carry;
    } else if (BYTES == 8) {
        value = INTEGER(src, true, from);
    } else {
        value.x = src[from / CELL_EDGES] >> (from % CELL_EDGES * BYTES * 8);
    }
    return true;
}

void copyCell(uint cell, uint firstEdge, uint endEdge) {
    uvec2 value;
    if (BYTES >= 4) {
        if (fetch(dstFirst + cell, value)) {
            dst[BYTES / 4 * cell] = value.x;
            if (BYTES == 8) {
                dst[2 * cell + 1] = value.y;
            }
        }
        return;
    }
    uint word = 0, filled = 0;
    for (uint part = 0; part < CELL_EDGES; part++) {
        uint edge = dstFirst + cell * CELL_EDGES + part, mask = BYTES == 1 ? 0xff : 0xffff;
        if (edge >= firstEdge && edge < endEdge && fetch(edge, value)) {
            word |= (value.x & mask) << (part * BYTES * 8);
            filled |= mask << (part * BYTES * 8);
        }
    }
    if (filled != 0) {
        dst[cell] = filled == ~0u ? word : word | (dst[cell] & ~filled);
    }
}

void main() {
    uint firstEdge = max(offsets[0], dstFirst), endEdge = min(offsets[segments], dstFirst + dstCount);
    if (firstEdge >= endEdge) {
        return;
    }
    uint thread = THREAD_ID.x;
    uint first = (firstEdge - dstFirst) / CELL_EDGES + thread / STRIDE * STRIDE * ITEMS + thread % STRIDE;
    uint stop = min(first + STRIDE * ITEMS, (endEdge - dstFirst + CELL_EDGES - 1) / CELL_EDGES);
    if (first >= stop) {
        return;
    }
    bisect(max(dstFirst + first * CELL_EDGES, firstEdge), 0, segments - 1);
    for (uint cell = first; cell < stop; cell += STRIDE) {
        copyCell(cell, firstEdge, endEdge);
    }
}
