#version 450
#extension GL_GOOGLE_include_directive : require
// ball_scan.glsl in float32.

#include "ball_scan.glsl"
