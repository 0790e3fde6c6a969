#version 450
#extension GL_GOOGLE_include_directive : require
// Enters each missing key's fetched edges in the findings, and lists the due ones for admission.
// After a fault it only reports the bad offset, which leaves the query fit for another replace.

#include "common.glsl"
#include "findings.glsl"
#include "fetched.glsl"
#include "due.glsl"

layout(binding = 2) readonly buffer Index { uint index[]; };

void main() {
    uint miss = THREAD_ID.x;
    if (miss > misses) {
        return;
    }
    if (found.fault == ~miss) {
        found.faultValue = offsetAt(miss);
        found.faultPrevious = offsetAt(max(miss, 1) - 1);
    }
    if (found.fault != 0 || miss == misses) {
        return;
    }
    uint i = index[found.hits + miss], start = offsetAt(miss).x, degree = offsetAt(miss + 1).x - start;
    bool isDue = DEGREE(i) != 0;
    ADDRESS(i) = start;
    DEGREE(i) = degree;
    DUE_SUM(miss) = isDue ? degree : 0;
    DUE_SOURCE(miss) = isDue ? start : NOWHERE;
}
