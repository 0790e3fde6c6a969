#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// project_rays.glsl for one slice in each thread, and for cone beams.

#define Stack float
layout(constant_id = 4) const bool CONE = false;
#include "project_rays.glsl"
