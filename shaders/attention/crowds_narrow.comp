#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// crowds.glsl for any channel count.

#include "crowds.glsl"
