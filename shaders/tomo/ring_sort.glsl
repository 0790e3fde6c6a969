// What the kernels that sort a sinogram's columns share.
//
// A sample is a pair of its key and its angle. Keys order as the values do, and equal keys by their angles.

const uint SIGN = 0x80000000u;
const uint NO_KEY = 0xffffffffu; // above every sample's

uint keyOf(uint word) {
    return min(mix(word | SIGN, ~word, word > SIGN), NO_KEY - 1); // both zeros share a key
}

uint wordOf(uint key) {
    return key >= SIGN ? key & ~SIGN : ~key;
}

bool precedes(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}
