#version 450
// Binds an image, which the engine cannot. It is never run.

layout(binding = 0, r32f) uniform image2D picture;

void main() { imageStore(picture, ivec2(0), vec4(0.0)); }
