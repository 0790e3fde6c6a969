// DFTs in registers, of any radix that is a power of two up to 64 times 1, 3, 5, ... 17, 21, 25 or 27.
//
// Every argument is a constant once the kernel is specialized. The loops then unroll, the index arithmetic
// folds away and x and y become registers.

complex x[REGISTERS]; // the butterflies' inputs, which they destroy
complex y[REGISTERS]; // their outputs

// glslang folds these in float64, whatever their type, so the device's own sin and cos play no part.
#define ROOT(k, n) complex(cos(6.283185307179586476925 * (k) / (n)), -sin(6.283185307179586476925 * (k) / (n)))
#define ROOTS2(k, n) ROOT(k, n), ROOT(k + 1, n)
#define ROOTS4(k, n) ROOTS2(k, n), ROOTS2(k + 2, n)
#define ROOTS8(k, n) ROOTS4(k, n), ROOTS4(k + 4, n)

// A quarter turn of the 64th roots of unity.
complex evenRoots[16] = {ROOTS8(0, 64), ROOTS8(8, 64)};

// The first half turn of each odd order.
complex oddRoots[83] = {
    ROOT(0, 1), ROOTS2(0, 3), ROOTS2(0, 5), ROOT(2, 5), ROOTS4(0, 7), ROOTS4(0, 9), ROOT(4, 9),
    ROOTS4(0, 11), ROOTS2(4, 11), ROOTS4(0, 13), ROOTS2(4, 13), ROOT(6, 13), ROOTS8(0, 15),
    ROOTS8(0, 21), ROOTS2(8, 21), ROOT(10, 21), ROOTS8(0, 25), ROOTS4(8, 25), ROOT(12, 25),
    ROOTS8(0, 27), ROOTS4(8, 27), ROOTS2(12, 27), ROOTS8(0, 17), ROOT(8, 17),
};

uint firstOddRoot(uint order) {
    return order <= 15 ? order * order / 8 : order == 21 ? 36 : order == 25 ? 47 : order == 27 ? 60 : 74;
}

// One level of radix-2 butterflies, by decimation in frequency, on values `span` apart.
void evenLevel(uint first, uint even, uint odd, uint span) {
    [[unroll]] for (uint i = 0; i < even * odd / 2; i++) {
        uint low = (i + (i & -span)) % even * odd + 2 * i / even * even;
        uint a = first + low % (even * odd), b = first + (low + span * odd) % (even * odd);
        uint turn = i % span * (32 / span);
        complex difference = x[a] - x[b];
        x[a] += x[b];
        difference = turn % 16 == 0 ? difference : times(difference, evenRoots[turn % 16]);
        x[b] = turn < 16 ? difference : timesMinusI(difference);
    }
}

// Output k of an odd-length DFT on the values `even` apart from `start`. Outputs k and -k, and the sums and
// differences of opposite inputs, have their terms in common, and the compiler computes those once.
complex oddOutput(uint first, uint even, uint odd, uint start, uint k) {
    uint h = odd / 2, folded = min(k, odd - k);
    complex cosines = x[first + start], sines = complex(0);
    [[unroll]] for (uint t = 1; t <= h; t++) {
        complex a = x[first + (start + t * even) % (even * odd)];
        complex b = x[first + (start + (odd - t) * even) % (even * odd)];
        uint turn = t * folded % odd;
        complex root = oddRoots[firstOddRoot(odd) + min(turn, odd - turn)];
        cosines += (a + b) * root.x;
        sines += timesMinusI(a - b) * (turn > h ? root.y : -root.y);
    }
    return k == 0 ? cosines : k > h ? cosines - sines : cosines + sines;
}

// Sets y[first:first + radix] to the DFT of the same range of x. The even and odd parts of the radix are
// coprime, so the Good-Thomas index maps join them with no twiddles.
void butterfly(uint first, uint radix) {
    uint even = radix & -radix, odd = radix / even, levels = findLSB(radix);
    [[unroll]] for (uint level = 1; level <= levels; level++) {
        evenLevel(first, even, odd, even >> level);
    }
    [[unroll]] for (uint k = 0; k < radix; k++) {
        uint reversed = bitfieldReverse(k) >> 1 >> (31 - levels);
        y[first + k] = oddOutput(first, even, odd, reversed * odd, k % odd);
    }
}
