#version 450
#extension GL_GOOGLE_include_directive : require
// The forward projector, as project_lanes.glsl describes. x runs over bins and y over angles.

#include "project_lanes.glsl"

void main() {
    int bin = min(int(GROUP_ID.x * LANES + LANE), bins - 1), angle = int(GROUP_ID.y);
    Line line = lineOf(views[angle], float(bin));
    Path path = pathOf(line);
    float scale = gain(line, 0.0);

    begin(angle * bins + bin);
    [[unroll]] for (int i = 0; i < COUNT; i++) {
        float step = min(float(first + i), float(path.size.y - 1));
        float before = floor(fma(step, path.slope, path.start));
        float stepScale = first + i < path.size.y ? scale : 0.0;
        [[unroll]] for (int tap = 0; tap < 2; tap++) {
            float across = clamp(before + float(tap), 0.0, float(path.size.x - 1));
            vec2 pixel = mix(vec2(step, across), vec2(across, step), bvec2(path.byRows));
            float weight = share(line, pointOf(pixel)) * stepScale;
            add(wholeOf(fma(pixel.y, float(size.x), pixel.x)), across == before + float(tap) ? weight : 0.0);
        }
    }
    finish(angle * bins + bin);
}
