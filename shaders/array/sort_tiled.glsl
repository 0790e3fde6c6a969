// The scatter of a radix pass on a GPU: a group takes a tile of at most MAX_TILE keys.
//
// It first orders the tile in shared memory, GROUP keys a round. Threads with equal digits find each other
// through a bit mask, which keeps the order stable whatever the subgroup size. The keys then leave in
// sorted order, so that neighbouring threads write neighbouring words.

#include "sort.glsl"
#include "group_scan.glsl"

layout(constant_id = 0) const uint MAX_DIGITS = 256;
const uint MAX_TILE = 2048, WORDS = GROUP / 32, OWNED = MAX_DIGITS / GROUP;

shared uint peers[WORDS * MAX_DIGITS]; // the threads that hold each digit in this round
shared uint next[MAX_DIGITS];          // each digit's next free place in `order`
shared uint displacement[MAX_DIGITS];  // from a place in `order` to one in the output
shared uint order[MAX_TILE];

void layOutDigits(uint thread, uint tile) {
    uint sum = 0;
    for (uint digit = thread * OWNED; digit < min((thread + 1) * OWNED, digits); digit++) {
        uint start = table[cell(digit, tile)];
        displacement[digit] = start;
        next[digit] = sum;
        sum += table[cell(digit, tile) + 1] - start;
    }
    sum = sumBefore(sum);
    for (uint digit = thread * OWNED; digit < min((thread + 1) * OWNED, digits); digit++) {
        next[digit] += sum;
        displacement[digit] -= next[digit];
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex, tile = GROUP_ID.x;
    uint first = tile * tileSize, size = min(tileSize, count - first);
    for (uint i = thread; i < WORDS * MAX_DIGITS; i += GROUP) {
        peers[i] = 0;
    }
    layOutDigits(thread, tile);

    uint ownWord = thread / 32, ownBit = 1u << (thread % 32);
    for (uint row = 0; row < size; row += GROUP) {
        uint i = row + thread, digit = 0, earlier = 0, equal = 0;
        if (i < size) {
            digit = digitOf(keys[first + i]);
            atomicOr(peers[ownWord * MAX_DIGITS + digit], ownBit);
        }
        barrier();
        if (i < size) {
            for (uint word = 0; word < WORDS; word++) {
                uint mask = peers[word * MAX_DIGITS + digit];
                equal += bitCount(mask);
                earlier += bitCount(mask & (word < ownWord ? ~0u : word == ownWord ? ownBit - 1 : 0));
            }
            order[next[digit] + earlier] = i;
        }
        barrier();
        if (i < size && earlier == 0) {
            next[digit] += equal;
            for (uint word = 0; word < WORDS; word++) {
                peers[word * MAX_DIGITS + digit] = 0;
            }
        }
        barrier();
    }

    for (uint i = thread; i < size; i += GROUP) {
        uint from = first + order[i], key = keys[from];
        put(displacement[digitOf(key)] + i, key, valueAt(from));
    }
}
