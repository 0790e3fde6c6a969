#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float32, with room for one stage.

#define MOST_STEPS 1
#include "pass.glsl"
