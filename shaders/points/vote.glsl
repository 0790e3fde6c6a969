// The choice of the furthest point among a group's threads. All of them call `vote`, and all get its result.
//
// By default they meet in shared memory, with atomics that a GPU's compiler first joins within each subgroup.
// With SHUFFLE the group is one subgroup.

#include "../include/distance.glsl"

const uint NONE = 0xffffffffu;

#define SELF gl_LocalInvocationIndex
#define THREADS gl_WorkGroupSize.x

// A point, and its squared distance to the nearest sample.
struct Claim {
    Real distance;
    uint index;
};

const Claim NO_CLAIM = Claim(0.0, NONE);

Claim stronger(Claim a, Claim b) {
    bool second = any(bvec2(b.distance > a.distance, all(bvec2(b.distance == a.distance, b.index < a.index))));
    return Claim(second ? b.distance : a.distance, second ? b.index : a.index);
}

#ifdef SHUFFLE

void openVotes() {}

// Gives the strongest claim, and replaces `least` by the least of all threads'.
Claim vote(Claim own, inout uint least) {
    [[unroll]] for (uint step = 1; step < THREADS; step *= 2) {
        own = stronger(own, Claim(subgroupShuffleXor(own.distance, step), subgroupShuffleXor(own.index, step)));
        least = min(least, subgroupShuffleXor(least, step));
    }
    return own;
}

#else

// Two urns are used in turn, so that one can be emptied while the other is read.
shared uint highWords[2], lowWords[2], firstIndices[2], leasts[2];
uint urn = 0;

void emptyUrn(uint which) {
    if (SELF == 0) {
        highWords[which] = 0;
        lowWords[which] = 0;
        firstIndices[which] = NONE;
        leasts[which] = NONE;
    }
}

void openVotes() {
    emptyUrn(urn);
    barrier();
}

// Distances are never negative or NaN, so their words order as they do.
Claim vote(Claim own, inout uint least) {
#ifdef FLOAT64
    uvec2 words = unpackDouble2x32(own.distance);
#else
    uvec2 words = uvec2(0, floatBitsToUint(own.distance));
#endif
    atomicMax(highWords[urn], words.y);
    if (least != NONE) {
        atomicMin(leasts[urn], least);
    }
    barrier();
    emptyUrn(1 - urn);
#ifdef FLOAT64
    if (words.y == highWords[urn]) {
        atomicMax(lowWords[urn], words.x);
    }
    barrier();
    Real furthest = packDouble2x32(uvec2(lowWords[urn], highWords[urn]));
#else
    Real furthest = uintBitsToFloat(highWords[urn]);
#endif
    if (own.distance == furthest) {
        atomicMin(firstIndices[urn], own.index);
    }
    barrier();
    least = leasts[urn];
    Claim winner = Claim(furthest, firstIndices[urn]);
    urn = 1 - urn;
    return winner;
}

#endif

uint furthestOf(Claim own) {
    uint unused = NONE;
    return vote(own, unused).index;
}
