#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float32, with room for 4 stages.

#define EXCHANGES
#define MOST_STEPS 4
#include "pass.glsl"
