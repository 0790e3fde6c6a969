// What crowds.glsl and cells.glsl share: summing a range of the sorted samples for all four corners at once,
// so that each sample's gradient is read once. A team of threads along x takes each range. Each thread sums
// RUN neighbouring units, and y steps through the units when there are more than a team covers.
//
// keys: (count), sorted. gradOutput: (rows, units). records: those of records.glsl, and after them the sums
// of the crowded chunks, as (chunks, units, SUM_RECORDS). A chunk is crowded if all its samples lie in one cell.

#include "sorted.glsl"
#include "unit.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint RUN = 1;
layout(constant_id = 2) const uint TEAM = 1;
layout(constant_id = 3) const uint AHEAD = 0; // samples to prefetch at a time

layout(binding = 0) RECORDS_ACCESS buffer Records { Quad records[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer GradOutput { StoredUnit gradOutput[]; };

// Corners holds a Unit for each corner.
#ifdef WIDE
#define Corners mat4
#define SUM_RECORD(corners, i) corners[i]
const uint SUM_RECORDS = 4, LINE = 4; // LINE is the units in a CPU's cache line
Corners spread(Unit gradient, vec4 factors) { return outerProduct(gradient, factors); }
#else
#define Corners Real4
#define SUM_RECORD(corners, i) corners
const uint SUM_RECORDS = 1, LINE = 16 / REAL_WORDS;
Corners spread(Unit gradient, Real4 factors) { return gradient * factors; }
#endif

uint firstUnit;
Corners sums[RUN];

bool owns(uint u) { return inRun(u, units - firstUnit); }

uint own(uint u) { return clampedToRun(u, units - firstUnit); }

// Sets firstUnit, clears the sums and returns the team's number.
uint start() {
    uvec2 thread = THREAD_ID.xy;
    firstUnit = (thread.y * TEAM + thread.x % TEAM) * RUN;
    [[unroll]] for (uint u = 0; u < RUN; u++) sums[u] = Corners(0.0);
    return thread.x / TEAM;
}

// Returns where this thread's sums lie for a crowded chunk.
uint crowdRecord(uint chunk) { return count + (chunk * units + firstUnit) * SUM_RECORDS; }

// Prefetches the gradients of the samples from i on, and the records after theirs, and returns zero.
uint prefetchSamples(uint i) {
    uint at[AHEAD + 1];
    [[unroll]] for (uint k = 0; k < AHEAD; k++) at[k] = rowOf(records[min(i + k, count - 1)]) * units + firstUnit;
    uint words = rowOf(records[min(i + 2 * AHEAD - 1, count - 1)]);
    [[unroll]] for (uint k = 0; k < AHEAD; k++) {
        [[unroll]] for (uint u = 0; u < RUN; u += LINE) words |= firstWord(gradOutput[at[k] + u]);
    }
    return zeroAfter(words, count);
}

// Adds sample i, which follows so many others.
void addSample(uint i, uint added) {
    if (AHEAD > 0 && (added & (AHEAD - 1)) == 0) i += prefetchSamples(i);
    Quad record = records[i];
    Real4 factors = realsOf(record).z * bilinear(realsOf(record).xy);
    uint at = rowOf(record) * units + firstUnit;
    [[unroll]] for (uint u = 0; u < RUN; u++) sums[u] += spread(loaded(gradOutput[at + own(u)]), factors);
}
