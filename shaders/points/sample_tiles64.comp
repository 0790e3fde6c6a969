#version 450
#extension GL_GOOGLE_include_directive : require
// sample_tiles.glsl in float64.

#define FLOAT64
#include "sample_tiles.glsl"
