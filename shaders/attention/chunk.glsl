// What crowds.glsl and cells.glsl share: a team of threads along x for each chunk of the sorted samples.
// Each thread sums RUN neighbouring units, and y steps through the units when there are more than a team covers.
//
// keys: (count), sorted. gradOutput: (rows, units). records: those of records.comp, and after them the sums
// of the crowded chunks, as (chunks, units, SUM_RECORDS). A chunk is crowded if all its samples lie in one cell.

#include "sorted.glsl"
#include "unit.glsl"

layout(constant_id = 0) const uint RUN = 1; // divides units
layout(constant_id = 1) const uint AHEAD = 0; // samples to prefetch at a time

layout(binding = 0) RECORDS_ACCESS buffer Records { Quad records[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer GradOutput { StoredUnit gradOutput[]; };

// Corners holds a Unit for each corner.
#ifdef WIDE
#define Corners mat4
#define SUM_RECORD(corners, i) corners[i]
const uint SUM_RECORDS = 4;
Corners spread(Unit gradient, vec4 factors) { return outerProduct(gradient, factors); }
#else
#define Corners vec4
#define SUM_RECORD(corners, i) corners
const uint SUM_RECORDS = 1;
Corners spread(Unit gradient, vec4 factors) { return gradient * factors; }
#endif

uint firstUnit;
Corners sums[RUN];

// Finds this thread's samples [begin, end) and its firstUnit, and returns whether it has any.
bool findChunk(out uint begin, out uint end) {
    // A colour's samples lie together, and a software driver gives each core one stretch of the groups.
    // Dealing the groups out to STRIPES stripes of the samples gives every core some of each colour.
    const uint STRIPES = 16;
    uvec2 group = GROUP_ID.xy;
    uint thread = (group.x % STRIPES * stripeGroups + group.x / STRIPES) * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    begin = (thread >> findLSB(team)) << chunkBits;
    end = min(begin + (1u << chunkBits), count);
    firstUnit = (group.y * team + (thread & (team - 1))) * RUN;
    return begin < count && firstUnit < units;
}

// Returns whether sample i, which has the given key, opens a whole chunk of that key.
bool opensCrowd(uint i, uint key) {
    uint mask = (1u << chunkBits) - 1;
    return (i & mask) == 0 && i + mask < count && keys[i + mask] == key;
}

// Returns where this thread's sums lie for the crowded chunk that begins at a sample.
uint crowdRecord(uint begin) { return count + ((begin >> chunkBits) * units + firstUnit) * SUM_RECORDS; }

void clearSums() {
    [[unroll]] for (uint u = 0; u < RUN; u++) sums[u] = Corners(0.0);
}

uint prefetched = 0;

// Prefetches the gradients of the next samples, whose rows are far apart, each by another member of the team.
void prefetch(uint i) {
    uint member = firstUnit / RUN & (team - 1), first = firstUnit - member * RUN, last = min(first + team * RUN, units) - 1;
    uint words = 0;
    for (uint j = i + member; j < min(i + AHEAD, count); j += team) {
        uint at = wordsOf(records[j]).w * units;
        words |= floatBitsToUint(loaded(gradOutput[at + first]).x) | floatBitsToUint(loaded(gradOutput[at + last]).x);
    }
    prefetched = i + AHEAD + zeroAfter(words, count);
}

void addSample(uint i) {
    if (AHEAD > 0 && i >= prefetched) prefetch(i);
    uvec4 record = wordsOf(records[i]);
    vec4 factors = uintBitsToFloat(record.z) * bilinear(uintBitsToFloat(record.xy));
    uint at = record.w * units + firstUnit;
    [[unroll]] for (uint u = 0; u < RUN; u++) sums[u] += spread(loaded(gradOutput[at + u]), factors);
}
