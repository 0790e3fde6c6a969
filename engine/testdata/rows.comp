#version 450
// Writes out a row-major matrix of its push constants, column by column. One thread.

layout(local_size_x = 1) in;

layout(push_constant) uniform Params { layout(row_major) mat2x3 matrix; };

layout(binding = 0) writeonly buffer Dst { float dst[6]; };

void main() {
    dst = float[](matrix[0][0], matrix[0][1], matrix[0][2], matrix[1][0], matrix[1][1], matrix[1][2]);
}
