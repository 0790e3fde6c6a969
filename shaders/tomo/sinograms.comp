#version 450
#extension GL_GOOGLE_include_directive : require
// Turns detector frames of 8- or 16-bit integers, or of floats, into sinograms of floats.
//
// frames: (angles, rows, bins), packed in words so that no 8- or 16-bit storage is needed.
// sinograms: (rows, angles, bins). Both may be the corner of a larger array, whose strides are in pixels.
// One thread for each pixel: x is its bin, y its angle and z its row.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint BITS = 16; // 32 is a float
layout(constant_id = 1) const bool SIGNED = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint frameStride;
    uint sinogramStride;
};

// Floats go through as bits, which keeps subnormal numbers and NaNs as they are.
layout(binding = 0) buffer Sinograms { uint sinograms[]; };
layout(binding = 1) readonly buffer Frames { uint frames[]; };

uint floatBitsOf(uint pixel) {
    uint perWord = 32 / BITS;
    uint word = frames[pixel / perWord];
    if (BITS == 32) {
        return word;
    }
    int shift = int(pixel % perWord * BITS);
    int value = SIGNED ? bitfieldExtract(int(word), shift, int(BITS)) : int(bitfieldExtract(word, shift, int(BITS)));
    return floatBitsToUint(float(value));
}

void main() {
    uint bin = THREAD_ID.x, angle = GROUP_ID.y, row = GROUP_ID.z;
    if (bin < bins) {
        sinograms[row * sinogramStride + angle * bins + bin] = floatBitsOf(angle * frameStride + row * bins + bin);
    }
}
