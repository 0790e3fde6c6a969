#version 450
#extension GL_GOOGLE_include_directive : require
// sample_whole.glsl in float32.

#include "sample_whole.glsl"
