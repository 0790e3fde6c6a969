// The roots of unity of the transform's length n, from a table that the host works out in float64.
//
// A short table lists all n. A split one lists w^m - 1 for m < FINE_ROOTS and then every FINE_ROOTS-th root,
// and their combination is off by about one more rounding.

const uint FINE_ROOTS = 4096;

// Returns exp(-2 pi i m / n), for m < n.
complex rootOfUnity(uint m) {
    if (!SPLIT_ROOTS) {
        return rootAt(m);
    }
    complex coarse = rootAt(FINE_ROOTS + m / FINE_ROOTS);
    return coarse + times(coarse, rootAt(m % FINE_ROOTS));
}
