#version 450
#extension GL_GOOGLE_include_directive : require
// ball_keys.glsl in float64.

#define FLOAT64
#include "ball_keys.glsl"
