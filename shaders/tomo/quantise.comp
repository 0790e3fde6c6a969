#version 450
#extension GL_GOOGLE_include_directive : require
// Rounds count floats to unsigned integers of BITS bits: (value - low) * gain, held to the type's range.
//
// dst is packed in words, so that no 8- or 16-bit storage is needed. One thread for each word.
// clipped[0] counts the values that were held. A NaN is one of them, and becomes 0.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint BITS = 16;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float low;
    float gain;
};

layout(binding = 0) buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };
layout(binding = 2) buffer Clipped { uint clipped[]; };

void main() {
    uint perWord = 32 / BITS, first = THREAD_ID.x * perWord;
    if (first >= count) {
        return;
    }
    float top = float((1u << BITS) - 1);
    uint word = 0, held = 0;
    for (uint i = 0; i < perWord; i++) {
        if (first + i < count) {
            uint bits = src[first + i];
            bool finite = (bits & 0x7fffffffu) < 0x7f800000u;
            float beyond = bits == 0x7f800000u ? top + 1 : -1;
            float level = finite ? floor((uintBitsToFloat(bits) - low) * gain + 0.5) : beyond;
            held += uint(level < 0 || level > top);
            word = bitfieldInsert(word, uint(clamp(level, 0, top)), int(i * BITS), int(BITS));
        }
    }
    dst[THREAD_ID.x] = word;
    if (held > 0) {
        atomicAdd(clipped[0], held);
    }
}
