// The push constants of the kernels that go through samples in their stored order.
//
// A row is one head of one query. A pass covers a run of each row's samples that lies within PASS_LEVELS
// levels, and only the corners among the pixels that are bound. The host adds passes up.

#include "../include/dispatch.glsl"
#include "locate.glsl"

const uint PASS_LEVELS = 6;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint rows;
    uint heads;
    uint itemRows;   // rows in one batch item
    uint pixels;     // bound pixels in one batch item
    uint units;      // in one head of one pixel: see unit.glsl
    uint rowSamples; // L·P
    uint points;
    uint firstSample;
    uint samples;
    uint levelOrigin; // the first sample of levels[0]
    uint accumulate;  // whether to add to the output
    Level levels[PASS_LEVELS];
};

struct Sample {
    uvec4 corners; // the first unit at each in the value tensor, or ABSENT
    Real2 fraction;
    Real2 mapSize;
};

// Returns row i of an order that finishes one head before the next, so that a CPU's cache need hold only
// that head's values.
uint headByHead(uint i) {
    uint queries = rows / heads, head = i / queries;
    return i < rows ? (i - head * queries) * heads + head : i;
}

// Returns the first unit of a row's head at pixel 0 of its batch item.
uint originOf(uint row) { return (row / itemRows * pixels * heads + row % heads) * units; }

// Works out sample s of the row with the given origin.
Sample sampleAt(Real2 location, uint s, uint origin) {
    // Push constants take only uniform indices.
    Level level = levels[0];
    [[unroll]] for (uint i = 1; i < PASS_LEVELS; i++) {
        if (s >= levelOrigin + i * points) level = levels[i];
    }
    ivec2 cell;
    Real2 fraction;
    bool live = locate(location, level, cell, fraction);
    uvec4 corners = live ? cornersOf(cell, level, pixels) : uvec4(ABSENT);
    corners = mix(origin + corners * (heads * units), corners, equal(corners, uvec4(ABSENT)));
    return Sample(corners, fraction, Real2(level.cols, level.rows));
}

// Returns a sample's entry in the slopes of slopes.glsl, from the gradient's products with its four corners.
Real4 slopesOf(Sample one, Real4 products) {
    Real2 rest = 1.0 - one.fraction;
    return Real4(
        one.mapSize.x * dot(Real2(rest.y, one.fraction.y), products.yw - products.xz),
        one.mapSize.y * dot(Real2(rest.x, one.fraction.x), products.zw - products.xy),
        dot(bilinear(one.fraction), products),
        Real(one.corners != uvec4(ABSENT)));
}
