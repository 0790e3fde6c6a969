#version 450
#extension GL_GOOGLE_include_directive : require
// A later level of ring_sort_serial.glsl.

#include "ring_sort_serial.glsl"
