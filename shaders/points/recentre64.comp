#version 450
#extension GL_GOOGLE_include_directive : require
// Rounds float64 coordinates to float32 for sorting into cells, about each cloud's first point so that an offset costs
// no digits. Cells decide the time of a search, and never its result.
//
// wide, narrow: (rows, pointCount). One thread for each number, with y along the rows.

#define FLOAT64
#include "../include/dispatch.glsl"
#include "../include/real.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
};

layout(binding = 0) readonly buffer Wide { double wide[]; };
layout(binding = 1) writeonly buffer Narrow { float narrow[]; };

void main() {
    uint point = THREAD_ID.x, row = GROUP_ID.y * pointCount;
    if (point < pointCount) {
        narrow[row + point] = float(wide[row + point] - (isFiniteReal(wide[row]) ? wide[row] : 0.0));
    }
}
