// The factors of a spoke's term, and the weights by which it is spread over the cells around it.

#include "fourier.glsl"

const float PI = 3.14159265359;

// Returns exp(2 pi i cycles), for up to half a cycle either way. A shader's own sine may be off in the fourth digit.
complex turn(float cycles) {
    float x = PI * cycles, xx = x * x;
    float sine = x * (1 + xx * (-1. / 6 + xx * (1. / 120 + xx * (-1. / 5040 + xx * (1. / 362880)))));
    float cosine = 1 + xx * (-1. / 2 + xx * (1. / 24 + xx * (-1. / 720 + xx * (1. / 40320 - xx * (1. / 3628800)))));
    return complex(cosine * cosine - sine * sine, 2 * sine * cosine);
}

// Returns sinc², the spectrum of linear interpolation.
float dampingAt(float frequency) {
    float sinc = frequency == 0 ? 1.0 : turn(0.5 * frequency).y / (PI * frequency);
    return sinc * sinc;
}

const float BUMP_RADIUS = 2.5; // in cells

// The bump of ops/tomo/fourier_tables.go at four places, which are in units of its radius.
vec4 bump(vec4 x) {
    vec4 s = max(fma(-x, x, vec4(1)), 0.0);
    vec4 sum = fma(s, vec4(1.308209), vec4(-1.361021));
    sum = fma(s, sum, vec4(1.192882));
    sum = fma(s, sum, vec4(-0.186469));
    return s * fma(s, sum, vec4(0.046398));
}
