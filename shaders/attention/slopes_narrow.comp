#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// slopes.glsl for any channel count.

#include "slopes.glsl"
