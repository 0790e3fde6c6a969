// A radix pass for software drivers: each thread walks a tile of its own, with its own counters.
// Threads never read each other's counters, so there is no barrier.

#include "sort.glsl"

const uint THREADS = 8;
layout(local_size_x = THREADS) in;

layout(constant_id = 0) const uint MAX_DIGITS = 512;
shared uint counters[MAX_DIGITS * THREADS];

void main() {
    uint thread = gl_LocalInvocationIndex, tile = GROUP_ID.x * THREADS + thread;
    uint first = tile * tileSize, end = min(first + tileSize, count);
    if (first >= end) {
        return;
    }
#ifdef COUNT
    for (uint digit = 0; digit < digits; digit++) {
        counters[digit * THREADS + thread] = 0;
    }
    for (uint i = first; i < end; i++) {
        counters[digitOf(keys[i]) * THREADS + thread]++;
    }
    for (uint digit = 0; digit < digits; digit++) {
        table[cell(digit, tile)] = counters[digit * THREADS + thread];
    }
#else
    for (uint digit = 0; digit < digits; digit++) {
        counters[digit * THREADS + thread] = table[cell(digit, tile)];
    }
    for (uint i = first; i < end; i++) {
        uint key = keys[i];
        move(i, key, counters[digitOf(key) * THREADS + thread]++);
    }
#endif
}
