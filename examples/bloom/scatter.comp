#version 450
// Moves a share of the light into the glow, by multiplying each colour's spectrum.
//
// spectra: (3, count). glow: (count). One thread for each frequency of each colour.

layout(local_size_x = 128) in;
layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float strength;
};
layout(binding = 0) buffer Spectra { vec2 spectra[]; };
layout(binding = 1) readonly buffer Glow { vec2 glow[]; }; // real, since the glow is symmetric

void main() {
    uvec3 at = firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID;
    if (at.x < count) {
        spectra[at.y * count + at.x] *= mix(1, glow[at.x].x, strength);
    }
}
