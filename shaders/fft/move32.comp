#version 450
#extension GL_GOOGLE_include_directive : require
// move.glsl in float32.

#include "move.glsl"
