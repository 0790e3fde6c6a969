#version 450
#extension GL_GOOGLE_include_directive : require
// voxel_shares.glsl in float32.

#include "voxel_shares.glsl"
