// The projector's adjoint for any device. It gathers, so it needs no atomics and gives the same bits on every run.
// Buffers are as in project.glsl. The including file defines Stack and CONE, as for project_rays.glsl.
//
// x runs over a row's pixels and their depth, and y over rows.

#include "project.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

layout(binding = 0) buffer Volume { Stack volume[]; };
layout(binding = 1) readonly buffer Rays { Stack rays[]; };

// within returns the first and last of count indices that lie in an open interval.
vec2 within(float low, float high, int count) {
    return vec2(clamp(floor(low) + 1.0, 0.0, float(count)), min(ceil(high) - 1.0, float(count - 1)));
}

// sampleAt gives what a voxel at some depth gets from the rays of one bin.
Stack sampleAt(int ray, Line line, int depth, float width) {
    if (!CONE) {
        return gain(line, 0.0) * rays[ray * rayDepth + depth];
    }
    vec2 heights = (float(depth) + firstZ + vec2(-1.0, 1.0)) / width - firstV;
    vec2 rows = within(heights.x, heights.y, rayDepth);
    Stack sum = Stack(0.0);
    for (float row = rows.x; row <= rows.y; row++) {
        sum += heightShare(row, float(depth), width) * gain(line, row + firstV) * rays[ray * rayDepth + wholeOf(row)];
    }
    return sum;
}

Stack sumOfView(int angle, vec2 point, int depth) {
    vec4 view = views[angle];
    vec2 shadow = shadowOf(view, point);
    Stack sum = Stack(0.0);
    if (DIVERGES) {
        vec2 met = within(shadow.x - shadow.y, shadow.x + shadow.y, bins);
        for (float bin = met.x; bin <= met.y; bin++) {
            Line line = lineOf(view, bin);
            sum += share(line, point) * sampleAt(angle * bins + wholeOf(bin), line, depth, widthAt(view, point));
        }
        return sum;
    }
    [[unroll]] for (int tap = 0; tap < 2; tap++) {
        float wanted = floor(shadow.x) + float(tap), bin = clamp(wanted, 0.0, float(bins - 1));
        Line line = lineOf(view, bin);
        float weight = bin == wanted ? share(line, point) * gain(line, 0.0) : 0.0;
        sum += weight * rays[(angle * bins + wholeOf(bin)) * rayDepth + depth];
    }
    return sum;
}

void main() {
    int place = int(THREAD_ID.x), row = int(THREAD_ID.y);
    if (place >= size.x * volumeDepth || row >= size.y) {
        return;
    }
    vec2 point = pointOf(vec2(place / volumeDepth, row));
    int depth = place % volumeDepth;
    Stack sum = Stack(0.0);
    if (inCircle(point)) {
        for (int angle = first; angle < end; angle++) {
            sum += sumOfView(angle, point, depth);
        }
    }
    int at = row * size.x * volumeDepth + place;
    if (accumulate) {
        sum += volume[at];
    }
    volume[at] = sum;
}
