#version 450
#extension GL_GOOGLE_include_directive : require
// gather.glsl in float32.

#include "gather.glsl"
