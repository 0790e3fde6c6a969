#version 450
// A point of one pixel, at a place from -1 to 1 with y downwards.

layout(location = 0) in vec2 position;
layout(location = 1) in vec3 colour;
layout(location = 0) out vec3 light;

void main() {
    gl_Position = vec4(position, 0, 1);
    gl_PointSize = 1;
    light = colour;
}
