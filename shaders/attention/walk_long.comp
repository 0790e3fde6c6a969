#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_ARB_gpu_shader_int64 : require
// walk.glsl with four channels in a unit, moved as 64-bit integers.

#define WIDE
#define LONG
#include "walk.glsl"
