// One pass of a Stockham FFT of length n along the middle axis of (lines, n, inner).
//
// A pass does DFTs of BLOCK points. Each is a column: points j + t n / BLOCK of one line, for t < BLOCK.
// THREADS threads share a column and a group has COLUMNS of them. The DFT takes up to four stages of
// butterflies in registers, with an exchange through shared memory between them. With one stage there is one
// thread a column, and neither shared memory nor a barrier.
//
// Neighbouring threads take neighbouring columns, unless a column's own points are neighbours in memory
// (LOAD_ALONG, STORE_ALONG). The last exchange switches from one mapping to the other, so both ends coalesce.
//
// The pass that TURNS a convolution ends the forward transform, multiplies, and starts the inverse transform
// from the same registers, with its stages in reverse order.

#include "../include/dispatch.glsl"
#include "complex.glsl"

layout(local_size_x_id = 0) in; // THREADS * COLUMNS
layout(constant_id = 1) const uint THREADS = 1;
layout(constant_id = 2) const uint COLUMNS = 1;
layout(constant_id = 3) const uint REGISTERS = 1; // the most points that a thread holds in any stage
layout(constant_id = 4) const uint RADIX0 = 1;
layout(constant_id = 5) const uint RADIX1 = 1; // 1 for a stage that is left out
layout(constant_id = 6) const uint RADIX2 = 1;
layout(constant_id = 7) const uint RADIX3 = 1;
layout(constant_id = 8) const uint PITCH = 1;   // from column to column in shared memory
layout(constant_id = 9) const bool SKEWED = false; // whether shared memory skips a place after every 16
layout(constant_id = 10) const bool LOAD_ALONG = false;
layout(constant_id = 11) const bool STORE_ALONG = false;
layout(constant_id = 12) const bool SPLIT_ROOTS = false;
layout(constant_id = 13) const uint SOURCE = 0;
layout(constant_id = 14) const uint SINK = 0;
layout(constant_id = 15) const uint CONVOLUTION = 0; // 0 unless this pass opens, turns or closes one
layout(constant_id = 16) const bool OPENS = false;   // whether this is the first pass
layout(constant_id = 17) const bool TURNS = false;
layout(constant_id = 18) const bool CLOSES = false;     // whether this is the last pass of a convolution
layout(constant_id = 19) const bool HALF_EMPTY = false; // whether the signal ends by n / 2
layout(constant_id = 20) const bool EDGE_PADDING = false;

const uint BLOCK = RADIX0 * RADIX1 * RADIX2 * RADIX3;
const uint LAST_RADIX = RADIX3 > 1 ? RADIX3 : RADIX2 > 1 ? RADIX2 : RADIX1 > 1 ? RADIX1 : RADIX0;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint columns; // lines * n / BLOCK * inner
    uint n;
    uint inner;
    uint done; // the product of the blocks of earlier passes
    uint signalLength; // n, or in a convolution the length before padding
    uint srcOffset;    // in elements
    uint srcPoints;    // stored for each line
    uint dstOffset;
    uint dstPoints;
    uint sliceRows; // of ROW_PAIRS: no pair spans two slices
    uint firstPair; // of ROW_PAIRS: the place of line 0 in its slice
    real srcSign;   // -1 conjugates
    real dstSign;
    real dstScale;
};

layout(binding = 0) readonly buffer Src { complex src[]; };
layout(binding = 0) readonly buffer SrcReals { real srcReals[]; };
layout(binding = 1) writeonly buffer Dst { complex dst[]; };
layout(binding = 1) writeonly buffer DstReals { real dstReals[]; };
layout(binding = 2) readonly buffer Roots { complex roots[]; };
layout(binding = 3) readonly buffer Factors { complex factors[]; };
layout(binding = 3) readonly buffer RealFactors { real realFactors[]; };

shared complex tile[RADIX1 > 1 ? COLUMNS * PITCH : 1];

#include "butterfly.glsl"
#include "ends.glsl"
#include "roots.glsl"

// Place is a thread's part in the pass.
struct Place {
    uint thread; // of THREADS
    uint column; // of COLUMNS
    bool live;   // false past the last column, whose work such a thread repeats without storing it
    uint line, j, across;
};

Place place;

void takePlace(bool along) {
    uint id = gl_LocalInvocationIndex;
    place.thread = along ? id % THREADS : id / COLUMNS;
    place.column = along ? id / THREADS : id % COLUMNS;
    uint column = GROUP_ID.x * COLUMNS + place.column;
    place.live = column < columns;
    column = min(column, columns - 1);
    uint outer = column / inner;
    place.across = column - outer * inner;
    place.line = outer / (n / BLOCK);
    place.j = outer - place.line * (n / BLOCK);
}

// A stage has BLOCK / radix butterflies, which the column's threads take in rounds.
uint rounds(uint radix) { return (BLOCK / radix + THREADS - 1) / THREADS; }

bool hasButterfly(uint radix, uint round) {
    return (round + 1) * THREADS <= BLOCK / radix || round * THREADS + place.thread < BLOCK / radix;
}

uint butterflyIndex(uint radix, uint round) {
    return BLOCK == radix || !hasButterfly(radix, round) ? 0 : round * THREADS + place.thread;
}

// Multiplies x[first + t] by root (base + t step). Only the powers of two are loaded, and the others are
// products of those, which keeps the error to a few roundings.
void twiddle(uint first, uint radix, bool hasBase, uint base, uint step) {
    complex powers[REGISTERS];
    if (hasBase) {
        powers[0] = rootOfUnity(base);
        x[first] = times(x[first], powers[0]);
    }
    complex bit;
    [[unroll]] for (uint t = 1; t < radix; t++) {
        uint rest = t - (1 << findMSB(t));
        if (rest == 0) {
            bit = rootOfUnity(t * step);
        }
        powers[t] = rest == 0 && !hasBase ? bit : times(bit, powers[rest]);
        x[first + t] = times(x[first + t], powers[t]);
    }
}

void loadStage() {
    Line at = sourceLine(place.line, place.across);
    uint stride = n / BLOCK;
    uint step = place.j % done * (stride / done);
    [[unroll]] for (uint round = 0; round < rounds(RADIX0); round++) {
        uint b = butterflyIndex(RADIX0, round);
        [[unroll]] for (uint t = 0; t < RADIX0; t++) {
            uint p = place.j + (b + t * (BLOCK / RADIX0)) * stride;
            x[round * RADIX0 + t] = OPENS && HALF_EMPTY && 2 * t >= RADIX0 ? padding(at, p) : loadPoint(at, p);
        }
        if (!OPENS) {
            twiddle(round * RADIX0, RADIX0, RADIX1 > 1, b * step, BLOCK / RADIX0 * step);
        }
        butterfly(round * RADIX0, RADIX0);
    }
}

uint tileIndex(uint p) { return place.column * PITCH + (SKEWED ? p + p / 16 : p); }

// Hands the outputs of a stage of radix `from` to one of radix `to`, and runs that. `span` is the product of
// the radices before `from`.
void nextStage(uint span, uint from, uint to, bool tileInUse, bool last) {
    if (tileInUse) {
        barrier();
    }
    [[unroll]] for (uint round = 0; round < rounds(from); round++) {
        uint b = butterflyIndex(from, round);
        if (hasButterfly(from, round)) {
            [[unroll]] for (uint k = 0; k < from; k++) {
                tile[tileIndex((b / span * from + k) * span + b % span)] = y[round * from + k];
            }
        }
    }
    barrier();
    if (last && STORE_ALONG != LOAD_ALONG) {
        takePlace(STORE_ALONG);
    }
    [[unroll]] for (uint round = 0; round < rounds(to); round++) {
        uint b = butterflyIndex(to, round);
        [[unroll]] for (uint t = 0; t < to; t++) {
            x[round * to + t] = tile[tileIndex(b + t * (BLOCK / to))];
        }
        twiddle(round * to, to, false, 0, b % (span * from) * (n / (span * from * to)));
        butterfly(round * to, to);
    }
}

void turnStage() {
    [[unroll]] for (uint round = 0; round < rounds(LAST_RADIX); round++) {
        uint b = butterflyIndex(LAST_RADIX, round);
        [[unroll]] for (uint k = 0; k < LAST_RADIX; k++) {
            uint p = place.j + (b + k * (BLOCK / LAST_RADIX)) * (n / BLOCK);
            x[round * LAST_RADIX + k] = filtered(y[round * LAST_RADIX + k], p);
        }
        butterfly(round * LAST_RADIX, LAST_RADIX);
    }
}

void storeStage(uint radix) {
    Line at = locate(SINK, dstOffset, dstPoints, place.line, place.across);
    uint span = TURNS ? 1 : done;
    uint start = place.j * BLOCK - place.j % span * (BLOCK - 1);
    // Outputs that are cropped for certain are not even computed.
    uint kept = CLOSES && HALF_EMPTY ? (radix + 1) / 2 : SINK == HALF_SPECTRUM ? radix / 2 + 1 : radix;
    [[unroll]] for (uint round = 0; round < rounds(radix); round++) {
        uint b = butterflyIndex(radix, round);
        if (place.live && hasButterfly(radix, round)) {
            [[unroll]] for (uint k = 0; k < kept; k++) {
                storePoint(at, start + (b + k * (BLOCK / radix)) * span, y[round * radix + k]);
            }
        }
    }
}

void main() {
    takePlace(LOAD_ALONG);
    loadStage();
    if (RADIX1 > 1) nextStage(1, RADIX0, RADIX1, false, !TURNS && RADIX2 == 1);
    if (RADIX2 > 1) nextStage(RADIX0, RADIX1, RADIX2, true, !TURNS && RADIX3 == 1);
    if (RADIX3 > 1) nextStage(RADIX0 * RADIX1, RADIX2, RADIX3, true, !TURNS);
    if (TURNS) {
        turnStage();
        if (RADIX3 > 1) nextStage(1, RADIX3, RADIX2, true, false);
        if (RADIX2 > 1) nextStage(RADIX3, RADIX2, RADIX1, true, false);
        if (RADIX1 > 1) nextStage(RADIX3 * RADIX2, RADIX1, RADIX0, true, true);
    }
    storeStage(TURNS ? RADIX0 : LAST_RADIX);
}
