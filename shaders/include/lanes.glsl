// Vector loads and stores on lavapipe, for kernels whose group is one subgroup of LANES threads.
//
// An access with an address for each lane costs lavapipe about six instructions a lane. But one with the same
// address in all lanes is a plain scalar access, and LLVM joins eight of those, dealt out by lane, into one vector
// instruction. That holds only outside every loop and branch: inside, each access gets a bounds check of its own.
// So these kernels are unrolled, and clamp where others would return early.

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

const uint LANES = 8;
#define LANE gl_SubgroupInvocationID
#define EACH_LANE(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)

// Ends a function by giving lane i element first + i * STRIDE of an array. The caller bounds first, as below.
#define RETURN_DEALT(Type, array, first, STRIDE) \
    Type own = array[first]; \
    [[unroll]] for (uint i = 1; i < LANES; i++) { \
        Type other = array[first + i * STRIDE]; \
        own = LANE == i ? other : own; \
    } \
    return own;

// Defines `Type name(uint first)`, which gives lane i element first + i of an array. first is the same in all lanes.
// The mask shows the compiler that the addresses do not wrap, and bounds a binding to 1 GiB.
#define DEFINE_RUN_LOAD(name, Type, array, BYTES) \
    Type name(uint first) { \
        first &= (1u << 30) / BYTES - 1; \
        RETURN_DEALT(Type, array, first, 1) \
    }

// A complex number is moved as one 64-bit word.
vec2 complexOf(uint64_t word) { return uintBitsToFloat(unpackUint2x32(word)); }
uint64_t wordOf(vec2 value) { return packUint2x32(floatBitsToUint(value)); }

// These give 16 bytes for one store: the complex numbers of two lanes from i on, or the floats of four.
#define TWO_LANES(value, i) u64vec2(wordOf(subgroupBroadcast(value, i)), wordOf(subgroupBroadcast(value, i + 1)))
#define FOUR_LANES(value, i) u64vec2( \
    wordOf(vec2(subgroupBroadcast(value, i), subgroupBroadcast(value, i + 1))), \
    wordOf(vec2(subgroupBroadcast(value, i + 2), subgroupBroadcast(value, i + 3))))

// These store each lane's value in an array of u64vec2, from the given element of it on.
#define STORE_COMPLEX_RUN(array, first, value) { \
    uint at_ = (first) & (1u << 26) - 1; \
    array[at_] = TWO_LANES(value, 0); \
    array[at_ + 1] = TWO_LANES(value, 2); \
    array[at_ + 2] = TWO_LANES(value, 4); \
    array[at_ + 3] = TWO_LANES(value, 6); \
}
#define STORE_FLOAT_RUN(array, first, value) { \
    uint at_ = (first) & (1u << 26) - 1; \
    array[at_] = FOUR_LANES(value, 0); \
    array[at_ + 1] = FOUR_LANES(value, 4); \
}

// Returns where a run starts that holds every lane's index and ends within an array. The indices lie within LANES
// of each other, with the least in the first lane or the last.
uint runAround(uint index, int arrayLength) {
    return min(min(subgroupBroadcast(index, 0), subgroupBroadcast(index, LANES - 1)), uint(arrayLength) - LANES);
}

void swapAcross(inout float rows[LANES], uint gap) {
    bool later = (LANE & gap) != 0;
    [[unroll]] for (uint i = 0; i < LANES / 2; i++) {
        uint row = i + (i & -gap);
        float down = subgroupShuffle(rows[row], LANE ^ gap), up = subgroupShuffle(rows[row + gap], LANE ^ gap);
        rows[row] = later ? up : rows[row];
        rows[row + gap] = later ? rows[row + gap] : down;
    }
}

// Gives lane i of row j what lane j of row i had.
void transposeLanes(inout float rows[LANES]) {
    swapAcross(rows, 1);
    swapAcross(rows, 2);
    swapAcross(rows, 4);
}
