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
//
// In a real transform of several passes, the DFTs at the real end have mirror SYMMETRY. That pass moves only
// rows 0 to BLOCK / 2 of its columns, and the other passes leave out the columns that the rest would feed or need.

#include "../include/dispatch.glsl"
#include "complex.glsl"

layout(local_size_x_id = 0) in; // THREADS * COLUMNS
layout(constant_id = 1) const uint THREADS = 1;
layout(constant_id = 2) const uint COLUMNS = 1;
layout(constant_id = 3) const uint REGISTERS = 1; // the most points that a thread holds in any stage
layout(constant_id = 4) const uint BLOCK = 1;
layout(constant_id = 5) const uint STAGES = 1;
layout(constant_id = 6) const uint RADICES = 1;    // a byte for each stage, from the lowest
layout(constant_id = 7) const uint PITCH = 1;      // from column to column in shared memory
layout(constant_id = 8) const uint SKEW = 0;       // shared memory skips a place after so many, unless that is 0
layout(constant_id = 9) const bool LOAD_ALONG = false;
layout(constant_id = 10) const bool STORE_ALONG = false;
layout(constant_id = 11) const bool SPLIT_ROOTS = false;
layout(constant_id = 12) const uint SOURCE = 0;
layout(constant_id = 13) const uint SINK = 0;
layout(constant_id = 14) const uint CONVOLUTION = 0; // 0 unless this pass opens, turns or closes one, or it is Rader's
layout(constant_id = 15) const bool OPENS = false;   // whether this is the first pass
layout(constant_id = 16) const bool TURNS = false;
layout(constant_id = 17) const bool CLOSES = false;     // whether this is the last of a convolution or SYMMETRY
layout(constant_id = 18) const bool HALF_EMPTY = false; // whether the signal ends by n / 2
layout(constant_id = 19) const bool EDGE_PADDING = false;
layout(constant_id = 20) const bool STAGGERED = false;
layout(constant_id = 21) const uint SYMMETRY = 0; // 0 unless the transform is real and has several passes
layout(constant_id = 22) const uint PLANES = 1;   // in shared memory: 1 if real and imaginary parts take turns, or 2

// What a convolution multiplies the spectrum by. The first two are even, and `factors` lists points 0 to n / 2.
const uint RESPONSE = 1;
const uint CHIRP = 2; // Bluestein's, whose chirp follows its spectrum
const uint RADER = 3; // all n points, followed by the order in which the convolution takes the signal's
const bool PADS = CONVOLUTION == RESPONSE || CONVOLUTION == CHIRP;

const uint REAL_INPUT = 1;
const uint REAL_OUTPUT = 2;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint columns;      // lines * lineColumns * inner
    uint lineColumns;  // n / BLOCK, less those that SYMMETRY leaves out
    uint length;       // n
    uint width;        // inner, or the part of it that this dispatch takes
    uint done;         // the product of the blocks of earlier passes
    uint realBlock;    // of SYMMETRY: the block of the pass at the real end
    uint signalLength; // n, or in a convolution the length before padding
    uint srcOffset;    // in elements
    uint srcPoints;    // stored for each line
    uint srcPitch;  // from point to point
    uint dstOffset;
    uint dstPoints;
    uint dstPitch;
    uint sliceRows; // of ROW_PAIRS: no pair spans two slices
    uint firstPair; // of ROW_PAIRS: the place of line 0 in its slice
    real srcSign;   // -1 conjugates
    real dstSign;
    real dstScale;
};

// These are constants where a group has whole, contiguous lines, and so then are the offsets of its loads.
uint n = LOAD_ALONG ? BLOCK : length;
#ifdef BY_LANES
#include "lane_access.glsl"
bool contiguous = !ACROSS;
#else
#include "access.glsl"
bool contiguous = LOAD_ALONG;
#endif
uint inner = contiguous ? 1 : width, srcStride = contiguous ? 1 : srcPitch, dstStride = contiguous ? 1 : dstPitch;

#include "butterfly.glsl"
#include "ends.glsl"
#include "roots.glsl"

// Place is a thread's part in the pass.
struct Place {
    uint thread; // of THREADS
    uint column; // of COLUMNS
    bool live;   // false past the last column, whose work such a thread repeats without storing it
    uint line, j, across;
    uint phase;  // j % done
};

Place place;

#ifdef BY_LANES

// Columns lie side by side in runs: across the axis, or along it for as long as their outputs do too. Each run is
// cut into subgroups. The last starts early if it must, and repeats some work of the one before.
void takePlace(bool along) {
    uint run = ACROSS ? inner : OPENS || TURNS ? lineColumns : done;
    uint perRun = (run + LANES - 1) / LANES, runIndex = GROUP_ID.x / perRun, piece = GROUP_ID.x - runIndex * perRun;
    uint first = min(piece * LANES, run - LANES), outer = ACROSS ? runIndex : runIndex * run + first;
    uint line = outer / lineColumns, j = outer - line * lineColumns;
    if (OPENS && !ACROSS) {
        line += prefetchLine(line + 1, piece, perRun);
    }
    place = ACROSS ? Place(0, 0, true, line, j, first + LANE, j % done) : Place(0, 0, true, line, j + LANE, 0, first + LANE);
}

#else

void takePlace(bool along) {
    uint id = gl_LocalInvocationIndex;
    if (STAGGERED) {
        // A software driver waits out the cache misses of one load before it starts the next. With each lane
        // on a line of its own, the group's first eight threads take all the misses, eight at a time.
        id = id % 8 * (COLUMNS / 8) + id / 8;
    }
    place.thread = along ? id % THREADS : id / COLUMNS;
    place.column = along ? id / THREADS : id % COLUMNS;
    uint column = GROUP_ID.x * COLUMNS + place.column;
    place.live = column < columns;
    column = min(column, columns - 1);
    uint outer = column / inner;
    place.across = column - outer * inner;
    place.line = LOAD_ALONG ? outer : outer / lineColumns;
    place.j = LOAD_ALONG ? 0 : outer - place.line * lineColumns;
    if (SYMMETRY == REAL_INPUT ? !OPENS : SYMMETRY == REAL_OUTPUT && !CLOSES) {
        // Of every realBlock runs of columns, those past the middle are left out.
        uint run = SYMMETRY == REAL_INPUT ? 1 : done, kept = realBlock / 2 + 1;
        place.j += place.j / (run * kept) * run * (realBlock - kept);
    }
    place.phase = place.j % done;
}

#endif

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

void loadInputs(Line at, uint first, uint radix, uint b) {
    [[unroll]] for (uint t = 0; t < radix; t++) {
        uint row = b + t * (BLOCK / radix), p = place.j + row * (n / BLOCK);
        if (SYMMETRY == REAL_OUTPUT && CLOSES) {
            // A row and its mirror add up to twice the real part of either.
            real copies = row == 0 || 2 * row == BLOCK ? 1 : 2;
            x[first + t] = 2 * t > radix || 2 * row > BLOCK ? complex(0) : copies * loadPoint(at, p);
        } else {
            x[first + t] = OPENS && HALF_EMPTY && 2 * t >= radix ? padding(at, p) : loadPoint(at, p);
        }
    }
}

complex spare; // see loadSpare

// One thread of a line hands the spare point on. At the turn it has the sum of the others in y[0], which completes
// frequency 0; and what it adds to x[0] reaches all the other frequencies.
void passSpare(bool turns) {
    bool leads = place.j == 0 && place.thread == 0;
    if (turns) {
        x[0] += leads ? spare : complex(0);
        spare += y[0];
    }
    if (leads && place.live) {
        storeSpare(locate(SINK, dstOffset, dstPoints, dstStride, place.line, place.across), spare);
    }
}

// Runs the butterflies of one stage, from memory, from an exchange or, at the turn, from the last outputs.
// `span` is the product of the radices before it.
void runStage(uint radix, uint span, bool loads, bool turns) {
    Line at;
    if (loads) {
        at = sourceLine(place.line, place.across);
        if (CONVOLUTION == RADER) {
            spare = loadSpare(at);
        }
    }
    [[unroll]] for (uint round = 0; round < rounds(radix); round++) {
        uint first = round * radix, b = butterflyIndex(radix, round);
        uint base = 0, step = b % span * (n / (span * radix));
        if (loads) {
            loadInputs(at, first, radix, b);
            uint angle = place.phase * (n / BLOCK / done);
            base = b * angle;
            step = BLOCK / radix * angle;
        } else if (turns) {
            [[unroll]] for (uint t = 0; t < radix; t++) {
                uint p = b + t * (BLOCK / radix);
                x[first + t] = filtered(y[first + t], place.j + p * (n / BLOCK));
            }
        }
        if (CONVOLUTION == RADER && round == 0 && (TURNS ? turns : loads)) {
            passSpare(turns);
        }
        if (loads ? !OPENS : !turns) {
            twiddle(first, radix, loads && STAGES > 1, base, step);
        }
        butterfly(first, radix);
    }
}

// Writes the last stage's outputs to memory.
void storeOutputs(uint radix, uint span) {
    Line at = locate(SINK, dstOffset, dstPoints, dstStride, place.line, place.across);
    uint spread = OPENS || TURNS ? 1 : done;
    uint start = place.j * BLOCK - (OPENS || TURNS ? 0 : place.phase) * (BLOCK - 1);
    // Outputs that are cropped for certain are not even computed.
    bool halves = SYMMETRY == REAL_INPUT ? OPENS : SINK == HALF_SPECTRUM && CONVOLUTION != RADER;
    uint kept = CLOSES && HALF_EMPTY ? (radix + 1) / 2 : halves ? radix / 2 + 1 : radix;
    [[unroll]] for (uint round = 0; round < rounds(radix); round++) {
        uint first = round * radix, b = butterflyIndex(radix, round);
        if (hasButterfly(radix, round) && place.live) {
            [[unroll]] for (uint k = 0; k < kept; k++) {
                uint p = start + (b + k * span) * spread;
                if (SYMMETRY == REAL_INPUT && CLOSES) {
                    storeOrMirror(at, p, y[first + k], place.j % realBlock);
                } else {
                    storePoint(at, p, y[first + k]);
                }
            }
        }
    }
}

const uint STEPS = TURNS ? 2 * STAGES : STAGES;

uint radixOf(uint step) { return RADICES >> 8 * min(step, 2 * STAGES - 1 - step) & 255; }

#ifdef EXCHANGES
#include "exchange.glsl"
#endif

uint lastSpan = 1;

void runStep(uint step) {
    if (step >= STEPS) {
        return;
    }
    bool loads = step == 0, turns = step == STAGES;
    uint span = loads || turns ? 1 : lastSpan * radixOf(step - 1);
#ifdef EXCHANGES
    if (!loads && !turns) {
        exchange(step, lastSpan);
    }
#endif
    runStage(radixOf(step), span, loads, turns);
    lastSpan = span;
}

// This is no loop, since Mesa 22 would not unroll it and x and y would stay in memory. SwiftShader compiles
// every call, taken or not, so there are modules with fewer.
void main() {
    takePlace(LOAD_ALONG);
    runStep(0);
#if MOST_STEPS > 1
    runStep(1);
#endif
#if MOST_STEPS > 2
    runStep(2);
    runStep(3);
#endif
#if MOST_STEPS > 4
    runStep(4);
    runStep(5);
    runStep(6);
    runStep(7);
#endif
    uint radix = radixOf(STEPS - 1);
    storeOutputs(radix, BLOCK / radix);
}
