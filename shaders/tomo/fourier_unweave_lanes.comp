#version 450
#extension GL_GOOGLE_include_directive : require
// Parts the slices of fourier_spread_lanes.comp's canvas into a band, and leaves out its border.
//
// band: (slices, size.x, size.y), set or added to. canvas: (quads, size.x + 2 * BORDER, size.y + 2 * BORDER, SLICES).
// A subgroup takes LANES cells of a column in a quad of slices. x runs along a column, y across them and z over quads.

#include "../include/dispatch.glsl"
#include "../include/lanes.glsl"

const uint SLICES = 4, BORDER = 4;
layout(local_size_x = LANES) in;
layout(constant_id = 0) const bool ACCUMULATE = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uvec2 size;
    uint slices;
};

layout(binding = 0) buffer Band { uint64_t band[]; };
layout(binding = 0) buffer BandPairs { u64vec2 bandPairs[]; };
layout(binding = 1) readonly buffer Canvas { uint64_t canvas[]; };

DEFINE_RUN_LOAD(bandRun, uint64_t, band, 8)

uint64_t sliceRun(uint first) {
    first &= (1u << 27) - 1;
    RETURN_DEALT(uint64_t, canvas, first, SLICES)
}

void main() {
    uvec2 padded = size + 2 * BORDER;
    uint row = GROUP_ID.x * LANES, column = GROUP_ID.y, quad = GROUP_ID.z;
    uint from = ((quad * padded.x + column + BORDER) * padded.y + row + BORDER) * SLICES;
    // Slices past the last repeat it, so all are read before any is written.
    uint to[SLICES];
    vec2 values[SLICES];
    [[unroll]] for (uint s = 0; s < SLICES; s++) {
        to[s] = (min(quad * SLICES + s, slices - 1) * size.x + column) * size.y + row;
        values[s] = complexOf(sliceRun(from + s));
        if (ACCUMULATE) {
            values[s] += complexOf(bandRun(to[s]));
        }
    }
    [[unroll]] for (uint s = 0; s < SLICES; s++) {
        STORE_COMPLEX_RUN(bandPairs, to[s] / 2, values[s])
    }
}
