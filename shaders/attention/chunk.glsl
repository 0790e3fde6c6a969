// What crowds.glsl and cells.glsl share: a team of threads along x for each chunk of the sorted samples,
// and one thread for each unit, with y stepping through the units when there are more than a team has threads.
//
// keys: (count), sorted. gradOutput: (rows, units). records: those of records.comp, and after them the sums
// of the crowded chunks, as (chunks, units, 4 corners) or, for units of one channel, (chunks, units).
// A chunk is crowded if all its samples lie in one cell.

#include "sorted.glsl"
#include "unit.glsl"

layout(binding = 0) RECORDS_ACCESS buffer Records { uvec4 records[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer GradOutput { Unit gradOutput[]; };

// Sums holds a Unit for each corner.
#ifdef WIDE
#define Sums mat4
const uint SUM_RECORDS = 4;
Sums spread(Unit gradient, vec4 factors) { return outerProduct(gradient, factors); }
#define SUM_RECORD(sums, i) sums[i]
#else
#define Sums vec4
const uint SUM_RECORDS = 1;
Sums spread(Unit gradient, vec4 factors) { return gradient * factors; }
#define SUM_RECORD(sums, i) sums
#endif

// Finds this thread's samples [begin, end) and its unit, and returns whether it has any.
bool findChunk(out uint begin, out uint end, out uint unit) {
    uvec2 thread = THREAD_ID.xy;
    begin = (thread.x >> findLSB(team)) << chunkBits;
    end = min(begin + (1u << chunkBits), count);
    unit = thread.y * team + (thread.x & (team - 1));
    return begin < count && unit < units;
}

// Returns whether sample i, which has the given key, opens a whole chunk of that key.
bool opensCrowd(uint i, uint key) {
    uint mask = (1u << chunkBits) - 1;
    return (i & mask) == 0 && i + mask < count && keys[i + mask] == key;
}

uint crowdRecord(uint begin, uint unit) { return count + ((begin >> chunkBits) * units + unit) * SUM_RECORDS; }

Sums shareOf(uint i, uint unit) {
    uvec4 record = records[i];
    vec4 factors = uintBitsToFloat(record.z) * bilinear(uintBitsToFloat(record.xy));
    return spread(gradOutput[record.w * units + unit], factors);
}
