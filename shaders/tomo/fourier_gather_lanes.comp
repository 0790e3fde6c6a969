#version 450
#extension GL_GOOGLE_include_directive : require
// Gathers spokes onto a band, as in fourier_gather.glsl, for lavapipe.
//
// A group is one subgroup, and sums one tile of SLICES slices: its lanes are their real and imaginary parts. So
// the slices share each term's weights, all eight of which are one vector, and no lane waits for another. Slices
// past the last repeat it. x runs across columns of tiles, y along them and z over slices.

#include "../include/lanes.glsl"
#include "fourier_gather.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 0) const bool ACCUMULATE = false;

const int SLICES = 4, IMAGES = 4;

layout(binding = 0) buffer Band { float band[]; };
layout(binding = 0) buffer BandPairs { u64vec2 bandPairs[]; };
layout(binding = 1) readonly buffer Spokes { uint64_t spokes[]; };

float sums[TILE * TILE];

int sliceOf(uint own) { return min(int(GROUP_ID.z * SLICES + own), slices - 1); }

// Zero, in a form that the compiler takes to differ by lane. It is slower with values that it knows to be uniform.
#define ZERO (LANE / LANES)

// Crossing is where one spoke meets one image of the tile.
struct Crossing {
    vec2 middle, step;
    vec2 span; // of k
    int start; // of the spoke's terms in slice 0
};

// Returns the crossing at an index into those of all four images, whose spokes the first lanes hold.
Crossing crossingAt(int index, vec2 middle, ivec2 near) {
    int image = 0;
    [[unroll]] for (int i = 0; i < IMAGES - 1; i++) {
        int count = subgroupShuffle(near.y, ZERO + i);
        bool later = image == i && index >= count;
        index -= later ? count : 0;
        image += int(later);
    }
    int spoke = subgroupShuffle(near.x, image) + index;
    spoke -= spoke < angles ? 0 : angles;
    Crossing c;
    c.middle = imageOf(middle, image);
    c.step = steps[spoke];
    c.span = termsNear(c.middle, c.step);
    c.start = spoke * terms;
    return c;
}

// Each rounding is the one that fourier_gather.comp makes.
void addTerm(float term, float place) {
    float cell = LANE % TILE == 0 ? CELLS.x : LANE % TILE == 1 ? CELLS.y : LANE % TILE == 2 ? CELLS.z : CELLS.w;
    float weights = bump(vec4(cell - place * (1 / BUMP_RADIUS))).x;
    float across[TILE], along[TILE];
    [[unroll]] for (int i = 0; i < TILE; i++) {
        across[i] = term * subgroupShuffle(weights, ZERO + i);
        along[i] = subgroupShuffle(weights, ZERO + TILE + i);
    }
    [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
        sums[i] += across[i / TILE] * along[i % TILE];
    }
}

// Adds the crossings that the first lanes hold, two terms at a time, in one loop whose end is seldom mispredicted.
void addCrossings(Crossing own, uint count) {
    bool second = LANE >= SLICES; // such a lane loads the second term, and weighs along v
    int sliceStart = sliceOf(LANE % SLICES) * angles * terms - floatBitsToInt(ROUNDER);
    float done = 0;
    for (uint holder = ZERO; holder < count;) {
        vec2 span = subgroupShuffle(own.span, holder);
        vec2 step = subgroupShuffle(own.step, holder), middle = subgroupShuffle(own.middle, holder);
        float k = span.x + done, ownK = k + float(second);
        float index = min(abs(ownK), float(terms - 1));
        complex term = complexOf(spokes[sliceStart + subgroupShuffle(own.start, holder) + floatBitsToInt(index + ROUNDER)]);
        term = ownK > span.y ? complex(0) : complex(term.x, ownK < 0 ? -term.y : term.y);

        float ownStep = second ? step.y : step.x, ownMiddle = second ? middle.y : middle.x;
        [[unroll]] for (uint i = 0; i < 2; i++) {
            complex parts = subgroupShuffle(term, LANE / 2 + SLICES * i);
            addTerm(LANE % 2 == 0 ? parts.x : parts.y, (k + i) * ownStep - ownMiddle);
        }
        bool more = k + 2 <= span.y;
        done = more ? done + 2 : 0;
        holder += uint(!more);
    }
}

#define STORE_SLICE(s) bandPairs[uint(cellIndex(sliceOf(s), tile, cell)) / 2] = u64vec2( \
    wordOf(vec2(subgroupBroadcast(sums[cell], 2 * s), subgroupBroadcast(sums[cell], 2 * s + 1))), \
    wordOf(vec2(subgroupBroadcast(sums[cell + 1], 2 * s), subgroupBroadcast(sums[cell + 1], 2 * s + 1))));

void main() {
    ivec2 tile = firstTile + ivec2(GROUP_ID.xy);
    [[unroll]] for (int cell = 0; cell < TILE * TILE; cell++) {
        sums[cell] = 0;
    }
    vec2 middle = middleOf(tile), image = imageOf(middle, int(LANE % IMAGES));
    ivec2 near = withinCutoff(image) ? spokesNear(image) : ivec2(0);
    int total = 0;
    [[unroll]] for (int i = 0; i < IMAGES; i++) {
        total += subgroupShuffle(near.y, ZERO + i);
    }
    for (int first = 0; first < total; first += int(LANES)) {
        addCrossings(crossingAt(min(first + int(LANE), total - 1), middle, near), min(total - first, LANES));
    }
    [[unroll]] for (int cell = 0; ACCUMULATE && cell < TILE * TILE; cell++) {
        sums[cell] += band[2 * cellIndex(sliceOf(LANE / 2), tile, cell) + LANE % 2];
    }
    [[unroll]] for (int cell = 0; cell < TILE * TILE; cell += 2) {
        STORE_SLICE(0) STORE_SLICE(1) STORE_SLICE(2) STORE_SLICE(3)
    }
}
