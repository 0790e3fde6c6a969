// Keys that order as unsigned integers like the coordinates that they stand for.

uint keyOf(float coordinate) {
    uint bits = floatBitsToUint(coordinate);
    return bits ^ (bits >= 0x80000000u ? 0xffffffffu : 0x80000000u);
}

float coordinateOf(uint key) { return uintBitsToFloat(key ^ (key >= 0x80000000u ? 0x80000000u : 0xffffffffu)); }
