#version 450
#extension GL_GOOGLE_include_directive : require
// Makes the keys of the two sorts that order each detector column by value.
//
// keys, words: (count). One thread for each. With angles = 0, words are floats and keys order as they do.
// Otherwise words are indices into (columns, angles), and keys are their columns.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uint angles;
};

layout(binding = 0) writeonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };

const uint SIGN = 0x80000000u;

void main() {
    uint i = THREAD_ID.x;
    if (i >= count) {
        return;
    }
    uint word = words[i];
    if (angles > 0) {
        keys[i] = word / angles;
    } else {
        keys[i] = word > SIGN ? ~word : word | SIGN; // both zeros share a key
    }
}
