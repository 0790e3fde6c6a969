// What the two kernels of a range check share.
//
// values: (count) numbers of `words` words each, integers or floats. Read as unsigned, those of either sort that lie
// between 0 and a limit are the ones at or below the limit's bits, but for a float's negative zero.
// finding: count less the place of the first one out of range, or 0 if there is none, and then its two words.

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uint words;
    uvec2 limit;     // low word first
    uvec2 otherZero; // a second spelling of zero
};

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Finding { uint finding[]; };

uvec2 valueAt(uint i) {
    if (words == 1) {
        return uvec2(values[i], 0);
    }
    return uvec2(values[2 * i], values[2 * i + 1]);
}
