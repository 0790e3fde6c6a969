// Measures places along an interval of floats. Everything is first scaled by a power of two, which is exact,
// so that no difference or product overflows however wide the interval is.

#include "bits.glsl"

struct Interval {
    bool finite;
    float low, high;
    float unit;
    float span; // in units
};

float offsetIn(Interval interval, float value) {
    precise float offset = value * interval.unit - interval.low * interval.unit;
    return offset;
}

Interval intervalOf(uint lowBits, uint highBits) {
    uint exponent = clamp(max(lowBits & ~SIGN, highBits & ~SIGN) >> 23, 1u, 253u);
    Interval interval = Interval(isFinite(lowBits) && isFinite(highBits),
        uintBitsToFloat(lowBits), uintBitsToFloat(highBits), uintBitsToFloat((254 - exponent) << 23), 0);
    interval.span = offsetIn(interval, interval.high);
    return interval;
}
