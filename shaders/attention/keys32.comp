#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// keys.glsl in float32.

#include "keys.glsl"
