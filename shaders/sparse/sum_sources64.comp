#version 450
#extension GL_GOOGLE_include_directive : require
// sum_sources.glsl in float64.

#define FLOAT64
#include "sum_sources.glsl"
