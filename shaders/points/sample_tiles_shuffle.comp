#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_shuffle : require
// sample_tiles.glsl in float32 for software drivers, where barriers and atomics cost far more than shuffles.

#define SHUFFLE
#include "sample_tiles.glsl"
