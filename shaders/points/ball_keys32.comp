#version 450
#extension GL_GOOGLE_include_directive : require
// ball_keys.glsl in float32.

#include "ball_keys.glsl"
