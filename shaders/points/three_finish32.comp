#version 450
#extension GL_GOOGLE_include_directive : require
// three_finish.glsl in float32.

#include "three_finish.glsl"
