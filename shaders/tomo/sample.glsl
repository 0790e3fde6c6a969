// What the two passes of tomo.Correct share. The first writes BAD for a sample that it cannot use.

// Samples stay within LARGEST, so that no later sum overflows.
const float LARGEST = 1e30;
const float BAD = -3e38;

// These compare bits, since a driver may assume that no float is NaN.
bool inRange(float value) {
    return (floatBitsToUint(value) & 0x7fffffffu) <= floatBitsToUint(LARGEST);
}

bool isPositive(float value) {
    return floatBitsToUint(value) >= floatBitsToUint(1.0 / LARGEST) && floatBitsToUint(value) <= floatBitsToUint(LARGEST);
}
