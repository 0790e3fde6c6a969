#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// The kernel of backproject_shared.glsl, for one slice at a time.

#define DEPTH 1
#define Stack float
#include "backproject_shared.glsl"
