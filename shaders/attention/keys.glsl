// Gives each sample of a level its key, as in sorted.glsl.
//
// locations: (rows, rowSamples). keys: (count). One thread for each sample of the level,
// going through ABREAST rows side by side so that a CPU waits for their cache lines together.

#include "sorted.glsl"

layout(local_size_x = 128) in;

const uint ABREAST = 8;

layout(binding = 0) writeonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Locations { Real2 locations[]; };

void main() {
    uint step = THREAD_ID.x / ABREAST, block = step / points, point = step - block * points;
    uint row = block * ABREAST + THREAD_ID.x % ABREAST, i = row * points + point;
    if (i >= count) return;
    ivec2 cell;
    Real2 fraction;
    keys[i] = locate(locations[placeOf(row, point)], level, cell, fraction) ? keyOf(row, cell) : 4 * colourKeys;
}
