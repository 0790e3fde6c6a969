#version 450
#extension GL_GOOGLE_include_directive : require
// The first level of ring_sort_serial.glsl.

#define FROM_WORDS
#include "ring_sort_serial.glsl"
