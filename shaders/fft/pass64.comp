#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float64.

#define DOUBLE
#define EXCHANGES
#define MOST_STEPS 8
#include "pass.glsl"
