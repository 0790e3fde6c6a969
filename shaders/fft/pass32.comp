#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float32.

#include "pass.glsl"
