// Tells floats apart by their bits, since a compiler may assume that none is NaN or infinite.

const uint SIGN = 0x80000000u, INFINITY = 0x7f800000u, QUIET_NAN = 0x7fc00000u;

bool isFinite(uint bits) { return (bits & ~SIGN) < INFINITY; }

bool isNaN(uint bits) { return (bits & ~SIGN) > INFINITY; }
