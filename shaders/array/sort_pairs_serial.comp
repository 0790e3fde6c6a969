#version 450
#extension GL_GOOGLE_include_directive : require
// Moves keys and values in a radix pass. The include gives the layout.

#define PAIRS
#include "sort_serial.glsl"
