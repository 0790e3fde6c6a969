// The layout and thread mapping of the kernels that move features between centres and points.
//
// A tensor of features is (clouds, channelCount, items), or (clouds, items, channelCount) with CHANNELS_LAST,
// where an item is a point or a centre. A thread has one item and CHANNELS channels, SPREAD apart.
// x runs along the items, with SPREAD threads each, y along blocks of channels, and z along the clouds.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool CHANNELS_LAST = false;
layout(constant_id = 1) const uint CHANNELS = 1;
// How many neighbouring threads share an item. Above 1, it coalesces the accesses of CHANNELS_LAST.
layout(constant_id = 2) const uint SPREAD = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint centreCount;
    uint channelCount;
#ifdef MORE_PARAMS
    MORE_PARAMS
#endif
};

uint threadCloud() { return GROUP_ID.z; }

uint threadItem() { return (GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex) / SPREAD; }

// The thread's i-th channel, which may be past channelCount.
uint threadChannel(uint i) { return (GROUP_ID.y * CHANNELS + i) * SPREAD + gl_LocalInvocationIndex % SPREAD; }

// Where the thread's i-th channel of an item lies. Past channelCount it gives the last channel, safe to read.
uint featureAt(uint i, uint item, uint itemCount) {
    uint channel = min(threadChannel(i), channelCount - 1);
    return CHANNELS_LAST ? (threadCloud() * itemCount + item) * channelCount + channel
                         : (threadCloud() * channelCount + channel) * itemCount + item;
}
