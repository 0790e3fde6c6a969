#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// cells.glsl for any channel count.

#include "cells.glsl"
