#version 450
#extension GL_GOOGLE_include_directive : require
// Counts the digits of a radix pass. The include gives the layout.

#define COUNT
#include "sort_serial.glsl"
