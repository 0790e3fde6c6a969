#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// cells.glsl in float64.

#define FLOAT64
#include "cells.glsl"
