#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Measures a device's rate of multiply-adds, in chains that do not wait for each other.
//
// values: (threads), each replaced by the mean of its chains. One thread for each.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint rounds;
    float factor;
    float term;
};

layout(binding = 0) buffer Values { float values[]; };

const int CHAINS = 12, STEPS = 16;

void main() {
    float chains[CHAINS], sum = 0.0;
    [[unroll]] for (int i = 0; i < CHAINS; i++) {
        chains[i] = values[THREAD_ID.x] + float(i);
    }
    for (uint round = 0; round < rounds; round++) {
        [[unroll]] for (int i = 0; i < STEPS * CHAINS; i++) {
            chains[i % CHAINS] = fma(chains[i % CHAINS], factor, term);
        }
    }
    [[unroll]] for (int i = 0; i < CHAINS; i++) {
        sum += chains[i];
    }
    values[THREAD_ID.x] = sum / float(CHAINS);
}
