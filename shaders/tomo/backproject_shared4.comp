#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// The kernel of backproject_shared.glsl, for four slices at a time.

#define DEPTH 4
#define Stack vec4
#include "backproject_shared.glsl"
