// The form of a map's indices and weights: (clouds, TAPS, items), or (clouds, items, TAPS) with TAPS_LAST.

layout(constant_id = 0) const uint TAPS = 1;
layout(constant_id = 1) const bool TAPS_LAST = false;
// Without it every weight is 1, and the buffer of weights is not read.
layout(constant_id = 2) const bool WEIGHTED = false;
