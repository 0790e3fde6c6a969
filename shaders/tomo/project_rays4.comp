#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// project_rays.glsl for four slices in each thread, which share the matrix's entries.

#define Stack vec4
const bool CONE = false;
#include "project_rays.glsl"
