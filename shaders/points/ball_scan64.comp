#version 450
#extension GL_GOOGLE_include_directive : require
// ball_scan.glsl in float64.

#define FLOAT64
#include "ball_scan.glsl"
