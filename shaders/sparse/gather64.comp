#version 450
#extension GL_GOOGLE_include_directive : require
// gather.glsl in float64.

#define FLOAT64
#include "gather.glsl"
