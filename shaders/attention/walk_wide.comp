#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// walk.glsl with four channels in a unit.

#define WIDE
#include "walk.glsl"
