// A level of a merge sort for software drivers, where loads are dear and comparisons cheap. A thread merges WAYS
// sorted runs, whose heads it keeps in registers, so a level costs one load and one store for each sample.
//
// merged, runs: (columns, angles). One thread for each merged run: x is the column and y the run.
// With FROM_WORDS, runs holds the floats themselves.

#extension GL_EXT_control_flow_attributes : require
#include "../include/dispatch.glsl"
#include "ring_sort.glsl"

layout(local_size_x = 16) in;
layout(constant_id = 0) const uint WAYS = 16;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint angles;
    uint columns;
    uint runLength;
};

layout(binding = 0) writeonly buffer Merged { uvec2 merged[]; };

#ifdef FROM_WORDS
layout(binding = 1) readonly buffer Words { uint words[]; };

// Runs of one sample need no merging: a sample's place is the number of those that precede it.
void merge(uint start, uint first, uint end) {
    uint keys[WAYS];
    [[unroll]] for (uint i = 0; i < WAYS; i++) {
        keys[i] = mix(NO_KEY, keyOf(words[start + min(first + i, end - 1)]), first + i < end);
    }
    [[dont_unroll]] for (uint angle = first; angle < end; angle++) {
        uint key = keyOf(words[start + angle]), place = first;
        [[unroll]] for (uint i = 0; i < WAYS; i++) {
            place += uint(keys[i] < key + uint(first + i < angle));
        }
        merged[start + place] = uvec2(key, angle);
    }
}
#else
layout(binding = 1) readonly buffer Runs { uvec2 runs[]; };

// A head is a key, and a tag of its run (4 bits), its place in the merged run (12) and its angle in that run (12).
uvec2 headAt(uint start, uint first, uint way, uint place, uint count) {
    uvec2 found = runs[start + first + min(place, count - 1)];
    bool inside = place < min((way + 1) * runLength, count);
    return uvec2(mix(NO_KEY, found.x, inside), way << 24 | place << 12 | (found.y - first));
}

void merge(uint start, uint first, uint end) {
    uvec2 heads[WAYS];
    [[unroll]] for (uint way = 0; way < WAYS; way++) {
        heads[way] = headAt(start, first, way, way * runLength, end - first);
    }
    for (uint angle = first; angle < end; angle++) {
        uvec2 least = heads[0];
        [[unroll]] for (uint way = 1; way < WAYS; way++) {
            least = mix(least, heads[way], bvec2(heads[way].x < least.x));
        }
        merged[start + angle] = uvec2(least.x, first + (least.y & 0xfff));
        uint taken = least.y >> 24;
        uvec2 next = headAt(start, first, taken, (least.y >> 12 & 0xfff) + 1, end - first);
        [[unroll]] for (uint way = 0; way < WAYS; way++) {
            heads[way] = mix(heads[way], next, bvec2(way == taken));
        }
    }
}
#endif

void main() {
    uint column = THREAD_ID.x, first = GROUP_ID.y * WAYS * runLength;
    if (column < columns) {
        merge(column * angles, first, min(first + WAYS * runLength, angles));
    }
}
