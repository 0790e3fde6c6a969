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

// Replaces each pair of opposite inputs of the odd-length DFTs by their sum and difference. The inputs of DFT i
// lie `even` apart from i * odd.
void foldOpposites(uint first, uint even, uint odd) {
    [[unroll]] for (uint i = 0; i < odd / 2 * even; i++) {
        uint start = i % even * odd, offset = (i / even + 1) * even, radix = even * odd;
        uint a = first + (start + offset) % radix, b = first + (start + radix - offset) % radix;
        complex difference = x[a] - x[b];
        x[a] += x[b];
        x[b] = difference;
    }
}

// Outputs k and -k of a folded odd-length DFT are the sum and the difference of these.
void oddTerms(uint first, uint even, uint odd, uint start, uint k, out complex cosines, out complex sines) {
    uint h = odd / 2, radix = even * odd;
    cosines = x[first + start];
    sines = complex(0);
    [[unroll]] for (uint t = 1; t <= h; t++) {
        uint turn = t * k % odd;
        complex root = oddRoots[firstOddRoot(odd) + min(turn, odd - turn)];
        complex difference = x[first + (start + radix - t * even) % radix], sine = complex(turn > h ? root.y : -root.y);
        cosines = fma(x[first + (start + t * even) % radix], complex(root.x), cosines);
        sines = t == 1 ? difference * sine : fma(difference, sine, sines);
    }
    sines = timesMinusI(sines);
}

// Sets y[first:first + radix] to the DFT of the same range of x. The even and odd parts of the radix are
// coprime, so the Good-Thomas index maps join them with no twiddles.
void butterfly(uint first, uint radix) {
    uint even = radix & -radix, odd = radix / even, levels = findLSB(radix);
    [[unroll]] for (uint level = 1; level <= levels; level++) {
        evenLevel(first, even, odd, even >> level);
    }
    foldOpposites(first, even, odd);
    // The output that is e modulo even and k modulo odd is e * evenUnit + k * oddUnit. One step of Newton's method
    // inverts an odd number modulo 64.
    uint evenUnit = odd * (odd * (2 - odd * odd) & even - 1), oddUnit = radix + 1 - evenUnit;
    [[unroll]] for (uint i = 0; i < (odd / 2 + 1) * even; i++) {
        uint e = i / (odd / 2 + 1), k = i % (odd / 2 + 1), reversed = bitfieldReverse(e) >> 1 >> (31 - levels);
        complex cosines, sines;
        oddTerms(first, even, odd, reversed * odd, k, cosines, sines);
        y[first + (e * evenUnit + (odd - k) * oddUnit) % radix] = cosines - sines;
        y[first + (e * evenUnit + k * oddUnit) % radix] = k == 0 ? cosines : cosines + sines;
    }
}
