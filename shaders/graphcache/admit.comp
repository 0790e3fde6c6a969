#version 450
#extension GL_GOOGLE_include_directive : require
// Gives all the due keys their places in the cache, or none. One thread for each missing key, and one more.

#include "common.glsl"
#include "findings.glsl"
#include "due.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint misses;
    uint duePlane;
    uint capacity;
};

layout(binding = 1) readonly buffer Used { uint used; };

void main() {
    uint miss = THREAD_ID.x;
    if (miss > misses) {
        return;
    }
    bool admitted = found.fault == 0 && DUE_SUM(misses) <= capacity - used;
    DUE_PLACE(miss) = admitted ? used + DUE_SUM(miss) : NOWHERE;
    if (miss == misses) {
        found.admitted = uint(admitted);
        found.edgesAfter = used + (admitted ? DUE_SUM(misses) : 0);
    }
}
