#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_ARB_gpu_shader_int64 : require
// gather.glsl for software drivers, where a load or store of two floats costs no more than one of one.
//
// features: (clouds, sourceCount, channelCount). result: (clouds, channelCount, itemCount). The counts of channels and
// items are even. A thread has two neighbouring items and PAIRS pairs of channels. x runs along the items, y along
// blocks of channels, and z along the clouds.

#include "../include/dispatch.glsl"
#include "../include/real.glsl"
#include "form.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint itemCount;
    uint sourceCount;
    uint channelCount;
};

uint threadCloud() { return GROUP_ID.z; }

#include "taps.glsl"

layout(binding = 2) readonly buffer Features { uint64_t features[]; };
layout(binding = 3) writeonly buffer Result { uint64_t result[]; };

const uint PAIRS = 16;

vec2 pairAt(uint source, uint pair) {
    return uintBitsToFloat(unpackUint2x32(features[(threadCloud() * sourceCount + source) * (channelCount / 2) + pair]));
}

void main() {
    uint item = 2 * THREAD_ID.x;
    if (item >= itemCount) {
        return;
    }
    uvec2 source[TAPS];
    vec2 weight[TAPS];
    [[unroll]] for (uint tap = 0; tap < TAPS; tap++) {
        source[tap] = uvec2(sourceOf(item, tap), sourceOf(item + 1, tap));
        weight[tap] = vec2(weightOf(item, tap), weightOf(item + 1, tap));
    }

    for (uint pair = GROUP_ID.y * PAIRS; pair < min((GROUP_ID.y + 1) * PAIRS, channelCount / 2); pair++) {
        vec2 sums[2];
        [[unroll]] for (int i = 0; i < 2; i++) {
            [[unroll]] for (uint tap = 0; tap < TAPS; tap++) {
                vec2 feature = pairAt(source[tap][i], pair), term = WEIGHTED ? weight[tap][i] * feature : feature;
                sums[i] = tap == 0 ? term : sums[i] + term;
            }
        }
        [[unroll]] for (int c = 0; c < 2; c++) {
            uint at = (threadCloud() * channelCount + 2 * pair + c) * (itemCount / 2) + item / 2;
            result[at] = packUint2x32(floatBitsToUint(vec2(sums[0][c], sums[1][c])));
        }
    }
}
