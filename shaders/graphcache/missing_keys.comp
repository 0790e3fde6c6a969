#version 450
#extension GL_GOOGLE_include_directive : require
// Lists the keys that missed, in the order of `index`. One thread for each key.

#include "common.glsl"
#include "findings.glsl"

layout(local_size_x = 128) in;

layout(constant_id = 0) const bool WIDE_KEYS = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Index { uint index[]; };
layout(binding = 3) writeonly buffer Missing { uint missing[]; };

void main() {
    uint miss = THREAD_ID.x, hits = found.hits;
    if (miss >= count - hits) {
        return;
    }
    uint i = index[hits + miss];
    uvec2 key = INTEGER(keys, WIDE_KEYS, i);
    if (WIDE_KEYS) {
        missing[2 * miss + 1] = key.y;
    }
    missing[WIDE_KEYS ? 2 * miss : miss] = key.x;
    if (found.fault == ~i) { // every key of a rejected query is a miss
        found.faultValue = key;
    }
}
