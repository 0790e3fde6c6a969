#version 450
#extension GL_GOOGLE_include_directive : require
// voxel_corners.glsl in float32.

#include "voxel_corners.glsl"
