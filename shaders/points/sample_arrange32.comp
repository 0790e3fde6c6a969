#version 450
#extension GL_GOOGLE_include_directive : require
// sample_arrange.glsl in float32.

#include "sample_arrange.glsl"
