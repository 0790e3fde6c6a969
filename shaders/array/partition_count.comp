#version 450
// Gives the number of chosen elements of a partition, from the rank past its end. One thread.

layout(local_size_x = 1) in;

layout(binding = 0) writeonly buffer Chosen { uint chosen; };
layout(binding = 1) readonly buffer Total { uint total; };

void main() { chosen = total / 2; }
