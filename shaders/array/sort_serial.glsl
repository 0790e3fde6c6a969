// A radix pass for software drivers: each thread walks a tile of its own, with its own counters.
// Threads never read each other's counters, so there is no barrier.

#extension GL_EXT_control_flow_attributes : require
#include "sort.glsl"

const uint THREADS = 8;
layout(local_size_x = THREADS) in;

layout(constant_id = 0) const uint MAX_DIGITS = 512;
shared uint counters[MAX_DIGITS * THREADS];

// Loads of a batch overlap, which old lavapipe gains from. A tile is a whole number of batches.
const uint BATCH = 8;

#define COUNTER(digit) counters[(digit) * THREADS + gl_LocalInvocationIndex]

void main() {
    uint tile = GROUP_ID.x * THREADS + gl_LocalInvocationIndex, first = tile * tileSize;
    if (first >= count) {
        return;
    }
    for (uint digit = 0; digit < digits; digit++) {
#ifdef COUNT
        COUNTER(digit) = 0;
#else
        COUNTER(digit) = table[cell(digit, tile)];
#endif
    }
    for (uint done = 0; done < min(tileSize, count); done += BATCH) {
        uint batch[BATCH], places[BATCH], payload[BATCH];
        [[unroll]] for (uint i = 0; i < BATCH; i++) {
            batch[i] = keys[min(first + done + i, count - 1)];
#ifndef COUNT
            payload[i] = valueAt(min(first + done + i, count - 1));
#endif
        }
        [[unroll]] for (uint i = 0; i < BATCH; i++) {
            bool inside = first + done + i < count;
            uint place = COUNTER(digitOf(batch[i]));
            COUNTER(digitOf(batch[i])) = place + uint(inside);
            places[i] = inside ? place : ~0u;
        }
#ifndef COUNT
        [[unroll]] for (uint i = 0; i < BATCH; i++) {
            put(places[i], batch[i], payload[i]);
        }
#endif
    }
#ifdef COUNT
    for (uint digit = 0; digit < digits; digit++) {
        table[cell(digit, tile)] = COUNTER(digit);
    }
#endif
}
