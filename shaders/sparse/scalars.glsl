// Scalar loads, for the kernels that are built on ../include/lanes.glsl.

// Bounds a number of words, which shows the compiler that the sum of two does not wrap. It then folds that sum into
// the address. A binding may have 1 GiB.
uint offset(uint words) { return words & (1u << 28) - 1; }

// Deals a value to one lane. Lane 0 comes first.
float dealt(float value, uint lane, float others) { return lane == 0 ? value : LANE == lane ? value : others; }
