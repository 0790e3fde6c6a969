#version 450
#extension GL_GOOGLE_include_directive : require
// sum_blocks.glsl in float32.

#include "sum_blocks.glsl"
