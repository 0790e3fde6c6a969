#version 450
// Inverts every word that is bound, the last one too if the tensor ends inside it. One thread for each.

layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    if (gl_GlobalInvocationID.x < words.length()) {
        words[gl_GlobalInvocationID.x] ^= 0xffffffffu;
    }
}
