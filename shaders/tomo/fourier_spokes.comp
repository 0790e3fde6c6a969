#version 450
#extension GL_GOOGLE_include_directive : require
// Turns the DFT of two windows into their spokes: twice the Fourier series of each linearly interpolated row,
// about its foot. The series goes on past half a cycle per bin, where the DFT repeats and sinc² damps it.
//
// spokes:  (slices, angles, terms), with angle a in place places[a]. terms is between period / 2 and period.
// spectra: (slices, pairs, period). rays, places: one for each angle.
// x is the frequency k up to period / 2, whose thread also makes term period - k. y is the pair and z the slice.

#include "fourier_terms.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int period;
    int angles;
    int terms;
};

layout(binding = 0) writeonly buffer Spokes { complex spokes[]; };
layout(binding = 1) readonly buffer Spectra { complex spectra[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };
layout(binding = 3) readonly buffer Places { int places[]; };

void storeTerms(int angle, int k, float frequency, complex term) {
    int start = (int(GROUP_ID.z) * angles + places[angle]) * terms;
    float offset = footOf(rays[angle]).offset;
    term = times(term, turn(offset * frequency));
    spokes[start + k] = term;
    if (period - k < terms && 2 * k < period) {
        float ratio = frequency / (1 - frequency);
        spokes[start + period - k] = times(conjugate(term), turn(offset)) * (ratio * ratio);
    }
}

void main() {
    int k = int(THREAD_ID.x), pair = int(GROUP_ID.y);
    if (2 * k > period) {
        return;
    }
    int start = (int(GROUP_ID.z) * ((angles + 1) / 2) + pair) * period;
    complex ahead = spectra[start + k], behind = conjugate(spectra[start + (k == 0 ? 0 : period - k)]);
    float frequency = float(k) / float(period);
    float damping = dampingAt(frequency);
    storeTerms(2 * pair, k, frequency, (ahead + behind) * damping);
    if (2 * pair + 1 < angles) {
        storeTerms(2 * pair + 1, k, frequency, timesMinusI(ahead - behind) * damping);
    }
}
