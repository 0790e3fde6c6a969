#version 450
#extension GL_GOOGLE_include_directive : require
// Weighs each ray of a fan or cone beam by the cosine of its slant and, in a short scan, by Parker's weight.
//
// sinograms:  (slices, angles, bins), changed in place.
// fan:        for each bin, the tangent of its ray's angle from the central one, and that angle.
// places:     for each angle, how far it is from the start of the scan's arc, and from its end.
// rowNumbers: (slices), the detector's row of each sinogram.
// x is a bin, y a run of RUN angles, which share the cosine, and z a slice.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const bool SHORT = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint angles;
    float centreRow;
    float rowTangent; // for each row from that; 0 for a fan
    float overscan;   // the arc, less a half turn
};

layout(binding = 0) buffer Sinograms { float sinograms[]; };
layout(binding = 1) readonly buffer Fan { vec2 fan[]; };
layout(binding = 2) readonly buffer Places { vec2 places[]; };
layout(binding = 3) readonly buffer RowNumbers { float rowNumbers[]; };

const uint RUN = 16;
const float PI = 3.14159265;
const float LONGEST_TAPER = PI / 4.0;

// rise is sin²(πx/2) from 0 to 1, and level beyond. A series stands in for the sine, which may be off by 2⁻¹¹.
float rise(float x) {
    float a = PI * (clamp(x, 0.0, 1.0) - 0.5), s = a * a;
    float sine = a * (1.0 - s * (1.0 / 6.0 - s * (1.0 / 120.0 - s * (1.0 / 5040.0 - s * (1.0 / 362880.0 - s / 39916800.0)))));
    return 0.5 + 0.5 * sine;
}

// shareOf is for a ray some way in from an end of the arc, where a stretch of rays is measured at the other end too.
float shareOf(float way, float stretch) {
    float taper = min(stretch, LONGEST_TAPER);
    return way >= stretch ? 1.0 : 0.5 * (rise(way / taper) + rise((way - stretch) / taper + 1.0));
}

void main() {
    uint bin = THREAD_ID.x;
    if (bin >= bins) {
        return;
    }
    vec2 ray = fan[bin];
    float upward = (rowNumbers[GROUP_ID.z] - centreRow) * rowTangent;
    float cosine = inversesqrt(1.0 + ray.x * ray.x + upward * upward);
    for (uint angle = GROUP_ID.y * RUN; angle < min((GROUP_ID.y + 1) * RUN, angles); angle++) {
        float weight = cosine;
        if (SHORT) {
            vec2 place = places[angle];
            weight *= (1.0 + overscan / PI) * shareOf(place.x, overscan - 2.0 * ray.y) * shareOf(place.y, overscan + 2.0 * ray.y);
        }
        sinograms[(GROUP_ID.z * angles + angle) * bins + bin] *= weight;
    }
}
