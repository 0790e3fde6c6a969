#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Applies Paganin's filter down the columns of projections whose rows have been transformed.
//
// At each frequency the filter is a sum of exponentials, so it takes one recursion downwards and one upwards, whatever
// its reach. Each starts as if its first row had been repeated for ever, which is the padding.
//
// spectra: (rows, pairs, width). filtered: its rows [from, to). taps: (width/2 + 1), by frequency.
// One thread for each column: x is the frequency and y the pair.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int width;
    int pairs;
    int rows;
    int from;
    int to;
    float rates[6]; // of the exponentials that every frequency shares: 1 less the ratio of successive taps
};

struct Taps {
    float middle; // the row's own share
    float rate;   // of the first exponential
    float gains[7];
};

layout(binding = 0) buffer Filtered { vec2 filtered[]; };
layout(binding = 1) readonly buffer Spectra { vec2 spectra[]; };
layout(binding = 2) readonly buffer Table { Taps taps[]; };

const int TERMS = 7;

Taps own;
vec2 means[TERMS]; // of the rows passed so far, weighted by each exponential

void restart(vec2 value) {
    [[unroll]] for (int i = 0; i < TERMS; i++) {
        means[i] = value;
    }
}

// pass returns what the rows passed so far give to this one, and then passes it.
vec2 pass(vec2 value) {
    vec2 sum = vec2(0.0);
    [[unroll]] for (int i = 0; i < TERMS; i++) {
        sum += own.gains[i] * means[i];
        means[i] += mix(rates[max(i - 1, 0)], own.rate, i == 0) * (value - means[i]);
    }
    return sum;
}

void main() {
    int x = int(THREAD_ID.x), start = int(GROUP_ID.y) * width + x, stride = pairs * width;
    if (x >= width) {
        return;
    }
    own = taps[min(x, width - x)];
    restart(spectra[start]);
    for (int row = 0; row < from; row++) {
        pass(spectra[start + row * stride]);
    }
    for (int row = from; row < to; row++) {
        vec2 value = spectra[start + row * stride];
        filtered[start + (row - from) * stride] = own.middle * value + pass(value);
    }
    restart(spectra[start + (rows - 1) * stride]);
    for (int row = rows - 1; row >= to; row--) {
        pass(spectra[start + row * stride]);
    }
    for (int row = to - 1; row >= from; row--) {
        filtered[start + (row - from) * stride] += pass(spectra[start + row * stride]);
    }
}
