#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float32, with room for 2 stages.

#define EXCHANGES
#define MOST_STEPS 2
#include "pass.glsl"
