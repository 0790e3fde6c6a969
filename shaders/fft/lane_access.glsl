// How a pass reaches memory with lavapipe's vector loads and stores: see ../include/lanes.glsl.
// A column has one thread and one stage. A group is one subgroup, whose lanes have neighbouring columns.

// Whether the lanes differ in their place across the axis. If not, inner is 1.
layout(constant_id = 23) const bool ACROSS = false;
// Whether every store to dst is of whole lanes, and starts on 16 bytes.
layout(constant_id = 24) const bool WHOLE_STORES = false;

layout(binding = 0) readonly buffer Src { uint64_t src[]; };
layout(binding = 0) readonly buffer SrcReals { real srcReals[]; };
layout(binding = 1) writeonly buffer Dst { uint64_t dst[]; };
layout(binding = 1) writeonly buffer DstReals { real dstReals[]; };
layout(binding = 1) writeonly buffer DstPairs { u64vec2 dstPairs[]; };
layout(binding = 2) readonly buffer Roots { uint64_t roots[]; };
layout(binding = 3) readonly buffer Factors { uint64_t factors[]; };
layout(binding = 3) readonly buffer RealFactors { real realFactors[]; };
layout(binding = 3) readonly buffer Order { uint order[]; };

DEFINE_RUN_LOAD(srcRun, uint64_t, src, 8)
DEFINE_RUN_LOAD(srcRealRun, real, srcReals, 4)
DEFINE_RUN_LOAD(factorRun, uint64_t, factors, 8)
DEFINE_RUN_LOAD(realFactorRun, real, realFactors, 4)
DEFINE_RUN_LOAD(orderRun, uint, order, 4)

// The first pass of a convolution repeats the last point in the lanes that are past the signal's end.
const bool RAGGED = OPENS && CONVOLUTION != 0 && !ACROSS;

// Rader's order sends each lane to a place of its own.
const bool SCATTERED = CONVOLUTION == RADER && !ACROSS;

uint orderAt(uint i) { return ACROSS ? order[i] : orderRun(subgroupBroadcast(i, 0)); }

#define LOAD_LANE(lane) { uint64_t other = src[subgroupBroadcast(i, lane)]; own = LANE == lane ? other : own; }
#define STORE_LANE(lane) dst[subgroupBroadcast(i, lane)] = wordOf(subgroupBroadcast(value, lane));

complex srcAt(uint i) {
    if (SCATTERED && OPENS) {
        uint64_t own = 0;
        EACH_LANE(LOAD_LANE)
        return complexOf(own);
    }
    uint first = RAGGED ? runAround(i, src.length()) : subgroupBroadcast(i, 0);
    complex run = complexOf(srcRun(first));
    return RAGGED ? subgroupShuffle(run, i - first) : run;
}

real srcRealAt(uint i) {
    uint first = runAround(i, srcReals.length());
    return subgroupShuffle(srcRealRun(first), i - first);
}

complex factorAt(uint i) {
    if (ACROSS) {
        return complexOf(factors[i]);
    }
    uint first = runAround(i, factors.length());
    return subgroupShuffle(complexOf(factorRun(first)), i - first);
}

real realFactorAt(uint i) {
    uint first = runAround(i, realFactors.length());
    return subgroupShuffle(realFactorRun(first), i - first);
}

#define ROOT_OF_LANE(lane) { uint64_t other = roots[subgroupBroadcast(i, lane)]; own = LANE == lane ? other : own; }

complex rootAt(uint i) {
    uint64_t own = roots[subgroupBroadcast(i, 0)];
    if (!ACROSS) {
        ROOT_OF_LANE(1) ROOT_OF_LANE(2) ROOT_OF_LANE(3) ROOT_OF_LANE(4) ROOT_OF_LANE(5) ROOT_OF_LANE(6) ROOT_OF_LANE(7)
    }
    return complexOf(own);
}

// A pass that opens or turns puts each lane's own outputs side by side, so it stores them two at a time.
complex held;
bool holding = false;

#define STORE_HELD(lane) dstPairs[subgroupBroadcast(i, lane) / 2] = \
    u64vec2(wordOf(subgroupBroadcast(held, lane)), wordOf(subgroupBroadcast(value, lane)));

void setLoneDst(uint i, complex value) { dst[i] = wordOf(value); }

void setDst(uint i, complex value) {
    if (SCATTERED && CLOSES) {
        EACH_LANE(STORE_LANE)
    } else if (!WHOLE_STORES) {
        dst[i] = wordOf(value);
    } else if (ACROSS || !(OPENS || TURNS)) {
        STORE_COMPLEX_RUN(dstPairs, subgroupBroadcast(i, 0) / 2, value)
    } else if (holding) {
        EACH_LANE(STORE_HELD)
    }
    held = value;
    holding = !holding;
}

void setDstReal(uint i, real value) {
    if (WHOLE_STORES) {
        STORE_FLOAT_RUN(dstPairs, subgroupBroadcast(i, 0) / 4, value)
    } else {
        dstReals[i] = value;
    }
}

// A pass's loads are too far apart, in memory and in time, for a processor to overlap their cache misses. So each
// of a line's subgroups first touches its share of another line, in order. This returns zero in a way that the
// compiler cannot know.
uint prefetchLine(uint line, uint piece, uint pieces) {
    const uint CACHE_LINE = 16, TOUCHES = HALF_EMPTY ? BLOCK / 2 : BLOCK; // in floats; a line has two for a point
    uint first = 2 * srcPoints * line + srcOffset + piece * TOUCHES * CACHE_LINE;
    uint floats = srcReals.length(), words = 0;
    // The last lines have too little after them, and touch the first float again and again.
    bool fits = first + TOUCHES * CACHE_LINE <= floats;
    uint at = fits ? first : 0, step = fits ? CACHE_LINE : 0;
    [[unroll]] for (uint i = 0; i < TOUCHES; i++) {
        words |= floatBitsToUint(srcReals[at + i * step]);
    }
    return words & pieces >> 31;
}
