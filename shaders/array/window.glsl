// Maps floats to 8-bit grey levels. The file that includes this declares `count`, and defines levelOf.
//
// src: count floats. dst: one byte for each, or with RGBA one opaque texel. One thread for each word of dst.

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool RGBA = false;

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

float grey(uint i) {
    float value = src[min(i, count - 1)];
    return isNaN(floatBitsToUint(value)) ? 0.0 : levelOf(value);
}

void storeWord(uint word) {
    if (RGBA && word < count) {
        dst[word] = packUnorm4x8(vec4(vec3(grey(word)), 1.0));
    } else if (!RGBA && 4 * word < count) {
        dst[word] = packUnorm4x8(vec4(grey(4 * word), grey(4 * word + 1), grey(4 * word + 2), grey(4 * word + 3)));
    }
}
