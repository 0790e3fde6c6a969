// How a pass reads and writes one point of a line. The first and last pass of a transform convert, pad, crop
// and scale here, so none of those costs a trip through memory.

// The forms in which a buffer holds lines.
const uint COMPLEX = 0;
const uint REAL = 1;
const uint HALF_SPECTRUM = 2; // points 0 to length / 2 of a line whose other points are their conjugates
const uint ROW_PAIRS = 3;     // two real rows as the real and imaginary parts of one line

// Line is where the points of one line lie in a buffer.
struct Line {
    uint start;
    uint partner;        // of ROW_PAIRS, the start of the second row, or of the first if it goes alone
    complex left, right; // the padding on either side
};

Line locate(uint form, uint offset, uint points, uint stride, uint line, uint across) {
    Line at = Line(offset + line * points * stride + across, 0, complex(0), complex(0));
    if (form == ROW_PAIRS) {
        uint pair = firstPair + line, pairs = (sliceRows + 1) / 2, row = 2 * (pair % pairs);
        at.start = offset + (pair / pairs * sliceRows + row - 2 * firstPair) * points;
        at.partner = at.start + (row + 1 < sliceRows ? points : 0);
    }
    return at;
}

complex fetch(Line at, uint p) {
    if (SOURCE == ROW_PAIRS) {
        real second = srcRealAt(at.partner + p);
        return complex(srcRealAt(at.start + p), at.partner == at.start ? 0 : second);
    }
    if (SOURCE == REAL) {
        return complex(srcRealAt(at.start + p * srcStride), 0);
    }
    if (SOURCE == HALF_SPECTRUM) {
        complex value = srcAt(at.start + min(p, signalLength - p) * srcStride);
        return complex(value.x, p == 0 || 2 * p == signalLength ? 0 : 2 * p < signalLength ? value.y : -value.y);
    }
    return srcAt(at.start + p * srcStride);
}

Line sourceLine(uint line, uint across) {
    Line at = locate(SOURCE, srcOffset, srcPoints, srcStride, line, across);
    if (EDGE_PADDING) {
        at.left = fetch(at, 0);
        at.right = fetch(at, signalLength - 1);
    }
    return at;
}

complex chirp(uint p) { return factorAt(n / 2 + 1 + p); }

// A convolution commutes with rotation, so the signal comes first and its left padding wraps round to the end.
complex padding(Line at, uint p) { return p < n - (n - signalLength) / 2 ? at.right : at.left; }

#ifdef DOUBLE
const uint COMPLEX_WORDS = 4;
#else
const uint COMPLEX_WORDS = 2;
#endif

// Returns the point of the signal, and of its transform, that is point p of Rader's convolution.
uint raderPoint(uint p) { return orderAt(n * COMPLEX_WORDS + p); }

complex loadPoint(Line at, uint p) {
    if (OPENS && CONVOLUTION == RADER) {
        p = raderPoint(p);
    }
    bool padded = OPENS && PADS;
    uint inside = padded ? min(p, signalLength - 1) : p;
    complex value = fetch(at, inside);
    value.y *= srcSign;
    if (OPENS && CONVOLUTION == CHIRP) {
        value = times(value, chirp(inside));
    }
    return p == inside ? value : padding(at, p);
}

// The conjugate turns the forward transform that follows into an inverse one. Without it the result comes out
// backwards, which is how Rader's method wants it.
complex filtered(complex value, uint p) {
    if (CONVOLUTION == RADER) {
        return times(value, factorAt(p));
    }
    p = min(p, n - p);
    return conjugate(CONVOLUTION == RESPONSE ? value * realFactorAt(p) : times(value, factorAt(p)));
}

void storePoint(Line at, uint p, complex value) {
    if (CLOSES && CONVOLUTION == RADER) {
        p = raderPoint(p);
    }
    bool cropped = CLOSES && PADS;
    if (cropped) {
        value = CONVOLUTION == CHIRP ? times(conjugate(value), chirp(min(p, signalLength - 1))) : conjugate(value);
    }
    value *= complex(dstScale, dstScale * dstSign);
    if ((cropped || SINK == HALF_SPECTRUM) && !WHOLE_STORES && p >= dstPoints) {
        return;
    }
    if (SINK == ROW_PAIRS) {
        setDstReal(at.partner + p, value.y); // overwritten at once if the row has no partner
        setDstReal(at.start + p, value.x);
    } else if (SINK == REAL) {
        setDstReal(at.start + p * dstStride, value.x);
    } else {
        setDst(at.start + p * dstStride, value);
    }
}

// Point 0 is no part of Rader's convolution. Between passes it follows the line's other points.
complex loadSpare(Line at) { return fetch(at, OPENS ? 0 : n) * complex(1, srcSign); }

void storeSpare(Line at, complex value) {
    uint i = at.start + (CLOSES ? 0 : n) * dstStride;
    value *= complex(dstScale, dstScale * dstSign);
    if (SINK == REAL) {
        dstReals[i] = value.x;
    } else {
        setLoneDst(i, value);
    }
}

// Stores a point of a half spectrum, which past the middle stands in for its mirror. `row` is p modulo
// realBlock. A row that is its own mirror has both points, and stores only the first.
void storeOrMirror(Line at, uint p, complex value, uint row) {
    bool mirrored = 2 * p > n;
    if (!mirrored || row != 0 && 2 * row != realBlock) {
        storePoint(at, mirrored ? n - p : p, mirrored ? conjugate(value) : value);
    }
}
