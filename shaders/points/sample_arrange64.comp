#version 450
#extension GL_GOOGLE_include_directive : require
// sample_arrange.glsl in float64.

#define FLOAT64
#include "sample_arrange.glsl"
