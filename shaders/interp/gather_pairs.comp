#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_ARB_gpu_shader_int64 : require
// gather.comp for software drivers, where a load or store of two floats costs no more than one of one.
//
// features: (clouds, centreCount, channelCount). result: (clouds, channelCount, pointCount). Both counts are even.
// A thread has two neighbouring points and PAIRS pairs of channels. x runs along the points, y along blocks of
// channels, and z along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint centreCount;
    uint channelCount;
};

uint threadCloud() { return GROUP_ID.z; }

#include "neighbours.glsl"

layout(binding = 2) readonly buffer Features { uint64_t features[]; };
layout(binding = 3) writeonly buffer Result { uint64_t result[]; };

const uint PAIRS = 16;

vec2 pairAt(uint centre, uint pair) {
    return uintBitsToFloat(unpackUint2x32(features[(threadCloud() * centreCount + centre) * (channelCount / 2) + pair]));
}

void main() {
    uint point = 2 * THREAD_ID.x;
    if (point >= pointCount) {
        return;
    }
    uvec3 centre[2];
    vec3 weight[2];
    readNeighbours(point, centre[0], weight[0]);
    readNeighbours(point + 1, centre[1], weight[1]);

    for (uint pair = GROUP_ID.y * PAIRS; pair < min((GROUP_ID.y + 1) * PAIRS, channelCount / 2); pair++) {
        vec2 sums[2];
        [[unroll]] for (int p = 0; p < 2; p++) {
            sums[p] = weight[p].x * pairAt(centre[p].x, pair) + weight[p].y * pairAt(centre[p].y, pair) +
                      weight[p].z * pairAt(centre[p].z, pair);
        }
        [[unroll]] for (int c = 0; c < 2; c++) {
            uint at = (threadCloud() * channelCount + 2 * pair + c) * (pointCount / 2) + point / 2;
            result[at] = packUint2x32(floatBitsToUint(vec2(sums[0][c], sums[1][c])));
        }
    }
}
