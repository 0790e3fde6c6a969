#version 450
#extension GL_GOOGLE_include_directive : require
// The projector's adjoint, as project_lanes.glsl describes. x and y run over pixels.

#include "project_lanes.glsl"

layout(constant_id = 2) const int TAPS = 2; // the most bins in a pixel's shadow

void main() {
    ivec2 pixel = ivec2(min(int(GROUP_ID.x * LANES + LANE), size.x - 1), GROUP_ID.y);
    vec2 point = pointOf(vec2(pixel));
    float inside = float(inCircle(point));

    begin(pixel.y * size.x + pixel.x);
    [[unroll]] for (int i = 0; i < COUNT; i++) {
        int angle = min(first + i, end - 1);
        vec4 view = views[angle];
        vec2 shadow = shadowOf(view, point);
        float before = floor(shadow.x - shadow.y);
        float scale = first + i < end ? inside : 0.0;
        [[unroll]] for (int tap = 1; tap <= TAPS; tap++) {
            float bin = clamp(before + float(tap), 0.0, float(bins - 1));
            Line line = lineOf(view, bin);
            float weight = share(line, point) * (gain(line, 0.0) * scale);
            add(angle * bins + wholeOf(bin), bin == before + float(tap) ? weight : 0.0);
        }
    }
    finish(pixel.y * size.x + pixel.x);
}
