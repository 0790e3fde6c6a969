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
        [[unroll]] for (int tap = 0; tap < 2; tap++) {
            Crossing met = crossingOf(line, path, first + i, tap);
            add(met.index, met.share * scale);
        }
    }
    finish(angle * bins + bin);
}
