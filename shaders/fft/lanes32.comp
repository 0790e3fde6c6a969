#version 450
#extension GL_GOOGLE_include_directive : require
// pass.glsl in float32 with vector loads and stores on lavapipe.

#include "../include/lanes.glsl"

#define BY_LANES
#define MOST_STEPS 2
#include "pass.glsl"
