#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// walk.glsl in float64.

#define FLOAT64
#include "walk.glsl"
