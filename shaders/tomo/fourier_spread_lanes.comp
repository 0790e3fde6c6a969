#version 450
#extension GL_GOOGLE_include_directive : require
// Makes terms as fourier_spokes.comp does, and adds them to the grid of fourier_gather.comp, for lavapipe.
//
// canvas:  (quads, size.x, size.y, SLICES), a band with a border, in which the same cell of four slices is one vector.
// spectra: (slices, pairs, period). rays, steps: one for each angle.
// runs:    (groups, GROUP_RUNS), each up to LANES terms of one spoke. See ops/tomo/fourier_runs.go.
//
// A subgroup takes a run. It works with a term in each lane, and then adds each term with the slices' real and
// imaginary parts in the lanes. Slices past the last repeat it. x runs over runs, and y over quads of slices.
// There are no atomics: the groups of a dispatch touch different cells, and lavapipe runs a group's subgroups in turn.

#include "../include/lanes.glsl"

#define BY_LANES
#include "fourier_terms.glsl"

const uint GROUP_RUNS = 128, SLICES = 4;
const int WIDTH = 5; // of the bump, in cells
layout(local_size_x = GROUP_RUNS * LANES) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    ivec2 size;
    vec2 grid;   // its size
    vec2 origin; // the place of frequency zero on the canvas
    int pairs;
    int period;
    int slices;
};

layout(binding = 0) buffer Canvas { float canvas[]; };
layout(binding = 0) buffer CanvasHalves { u64vec2 halves[]; };
layout(binding = 1) readonly buffer Spectra { uint64_t spectra[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };
layout(binding = 3) readonly buffer Steps { vec2 steps[]; };
layout(binding = 4) readonly buffer Runs { ivec2 runs[]; };

DEFINE_RUN_LOAD(spectraRun, uint64_t, spectra, 8)

// A Run is terms [first, end) of a spoke, or their conjugates if its side is -1, moved by whole grids.
struct Run {
    int spoke, first, end;
    float side;
    vec2 repeat;
};

Run runAt(uint index) {
    ivec2 words = runs[index];
    vec2 repeat = vec2(words.y >> 5 & 1, (words.y >> 6 & 3) - 1);
    return Run(words.y >> 8, words.x, words.x + (words.y & 15), 1 - (words.y >> 3 & 2), repeat);
}

uint spectrumOf(uint slice, int spoke) {
    return (min(GROUP_ID.y * SLICES + slice, slices - 1) * pairs + spoke / 2) * period;
}

// Now and then reads the cache lines of the next few runs, so that their misses overlap. Returns zero.
int prefetch(uint index) {
    uint64_t words = 0;
    if (index % LANES == 0) {
        Run run = runAt(index + LANE);
        [[unroll]] for (uint slice = 0; slice < SLICES; slice++) {
            uint start = spectrumOf(slice, run.spoke);
            words |= spectra[start + run.end] | spectra[start + period - max(run.end, 1)];
        }
    }
    return int(words) & period >> 31;
}

// Gives values[i] term i of a run, for each slice and part. The DFT's frequencies k and -k part the pair of rows.
void loadTerms(Run run, out float values[LANES]) {
    int k = run.first + int(LANE), firstBehind = period - max(run.first, 1) - int(LANES - 1);
    float frequency = float(k) / float(period);
    complex factor = turn(footOf(rays[run.spoke]).offset * frequency) * dampingAt(frequency);
    bool odd = run.spoke % 2 == 1;
    factor = odd ? timesMinusI(factor) : factor;
    [[unroll]] for (uint slice = 0; slice < SLICES; slice++) {
        uint start = spectrumOf(slice, run.spoke);
        complex ahead = complexOf(spectraRun(start + run.first));
        complex behind = subgroupShuffle(complexOf(spectraRun(start + firstBehind)), (period - k - firstBehind) % LANES);
        behind = conjugate(k == 0 ? ahead : behind);
        complex term = times(odd ? ahead - behind : ahead + behind, factor);
        values[2 * slice] = term.x;
        values[2 * slice + 1] = term.y * run.side;
    }
    transposeLanes(values);
}

float loadCell(uint cell) { RETURN_DEALT(float, canvas, cell * LANES, 1) }

// The masks show the compiler that addresses do not wrap. They differ, or it would break a load up to share with a store.
void addToColumn(uint first, float term, float along[WIDTH]) {
    uint from = first & (1u << 24) - 1, to = first & (1u << 25) - 1;
    float sums[WIDTH];
    [[unroll]] for (int i = 0; i < WIDTH; i++) {
        sums[i] = fma(term, along[i], loadCell(from + i));
    }
    [[unroll]] for (int i = 0; i < WIDTH; i++) {
        halves[2 * (to + i)] = FOUR_LANES(sums[i], 0);
        halves[2 * (to + i) + 1] = FOUR_LANES(sums[i], 4);
    }
}

void main() {
    uint index = GROUP_ID.x * GROUP_RUNS + subgroupBroadcast(gl_LocalInvocationIndex, 0) / LANES;
    Run run = runAt(index + subgroupBroadcast(prefetch(index), 0));
    float values[LANES];
    loadTerms(run, values);

    // Lanes past the run's end add zero where its last term went.
    int own = run.first + int(LANE), k = max(min(own, run.end - 1), run.first);
    vec2 place = fma(vec2(run.side * k), steps[run.spoke], origin + run.repeat * grid);
    vec2 nearest = clamp(roundEven(place), vec2(WIDTH / 2), vec2(size - 1 - WIDTH / 2));
    uint corner = (GROUP_ID.y * size.x + int(nearest.x) - WIDTH / 2) * size.y + int(nearest.y) - WIDTH / 2;

    float across[WIDTH], along[WIDTH];
    [[unroll]] for (int i = 0; i < WIDTH; i++) {
        vec2 weights = bump(fma(nearest - place, vec2(1 / BUMP_RADIUS), vec2((i - WIDTH / 2) / BUMP_RADIUS)).xyxy).xy;
        across[i] = own < run.end ? weights.x : 0;
        along[i] = weights.y;
    }

#define ADD_COLUMN(term, i) addToColumn(first + i * size.y, values[term] * subgroupBroadcast(across[i], term), rows);
#define ADD(term) { \
        float rows[WIDTH]; \
        [[unroll]] for (int i = 0; i < WIDTH; i++) rows[i] = subgroupBroadcast(along[i], term); \
        uint first = subgroupBroadcast(corner, term); \
        ADD_COLUMN(term, 0) ADD_COLUMN(term, 1) ADD_COLUMN(term, 2) ADD_COLUMN(term, 3) ADD_COLUMN(term, 4) \
    }
    // A load stalls on a cell that has only just been stored, so neighbours are kept apart.
    ADD(0) ADD(4) ADD(1) ADD(5) ADD(2) ADD(6) ADD(3) ADD(7)
}
