#version 450
#extension GL_GOOGLE_include_directive : require
// sample_whole.glsl in float64.

#define FLOAT64
#include "sample_whole.glsl"
