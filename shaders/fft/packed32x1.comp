#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// pass32x1.comp, moving each complex number as one 64-bit word.

#define PACKED
#define MOST_STEPS 1
#include "pass.glsl"
