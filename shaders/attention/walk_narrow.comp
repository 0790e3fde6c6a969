#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// walk.glsl for any channel count.

#include "walk.glsl"
