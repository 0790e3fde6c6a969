#version 450
// Picks a column of a matrix in a uniform block of mixed types.

layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Dst { vec4 dst; };
layout(binding = 1) uniform Camera {
    int column;
    mat4 view;
};

void main() { dst = view[column]; }
