#version 450
// Divides one double by three. One thread.

layout(local_size_x = 1) in;
layout(push_constant) uniform Params { double value; };
layout(binding = 0) writeonly buffer Dst { double third; };

void main() { third = value / 3.0lf; }
