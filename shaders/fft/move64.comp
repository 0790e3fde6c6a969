#version 450
#extension GL_GOOGLE_include_directive : require
// move.glsl in float64.

#define DOUBLE
#include "move.glsl"
