#version 450
#extension GL_GOOGLE_include_directive : require
// voxel_shares.glsl in float64.

#define FLOAT64
#include "voxel_shares.glsl"
