#version 450
#extension GL_GOOGLE_include_directive : require
// Moves only the values in a radix pass, within four buffers. The include gives the layout.

#include "sort_serial.glsl"
