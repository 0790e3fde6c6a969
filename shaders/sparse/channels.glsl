// The layout and thread mapping of the kernels that move features between sources and items.
//
// Each item has TAPS taps, and a tap names a source and may have a weight. A tensor of features is
// (clouds, channelCount, places), or (clouds, places, channelCount) with CHANNELS_LAST, where a place is an item or
// a source. A thread has one place and CHANNELS channels, SPREAD apart.
// x runs along the places, with SPREAD threads each, y along blocks of channels, and z along the clouds.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "../include/real.glsl"
#include "form.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 3) const bool CHANNELS_LAST = false;
layout(constant_id = 4) const uint CHANNELS = 1;
// How many neighbouring threads share a place. Above 1, it coalesces the accesses of CHANNELS_LAST.
layout(constant_id = 5) const uint SPREAD = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint itemCount;
    uint sourceCount;
    uint channelCount;
#ifdef MORE_PARAMS
    MORE_PARAMS
#endif
};

uint threadCloud() { return GROUP_ID.z; }

uint threadPlace() { return (GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex) / SPREAD; }

// The thread's i-th channel, which may be past channelCount.
uint threadChannel(uint i) { return (GROUP_ID.y * CHANNELS + i) * SPREAD + gl_LocalInvocationIndex % SPREAD; }

// Where the thread's i-th channel of a place lies. Past channelCount it gives the last channel, safe to read.
uint featureAt(uint i, uint place, uint placeCount) {
    uint channel = min(threadChannel(i), channelCount - 1);
    return CHANNELS_LAST ? (threadCloud() * placeCount + place) * channelCount + channel
                         : (threadCloud() * channelCount + channel) * placeCount + place;
}
