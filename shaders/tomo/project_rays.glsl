// The forward projector for any device. Buffers are as in project.glsl.
// The including file defines Stack, the buffers' element, and CONE, which needs that to be a float.
//
// x runs over bins and their depth, and z over angles. The PHASES threads along y take a ray's steps in turn. On a GPU
// that makes a subgroup read a compact patch of the slice whichever way its rays run.

#include "project.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2, local_size_z_id = 3) in;
layout(constant_id = 1) const int GROUP_WIDTH = 8;
layout(constant_id = 2) const int PHASES = 4;
layout(constant_id = 3) const int GROUP_ANGLES = 4;

layout(binding = 0) buffer Rays { Stack rays[]; };
layout(binding = 1) readonly buffer Volume { Stack volume[]; };

shared Stack parts[GROUP_WIDTH * PHASES * GROUP_ANGLES];

// sampleAt gives what a ray at some depth finds in a pixel's column of voxels.
Stack sampleAt(Crossing met, vec4 view, int depth) {
    int column = met.index * volumeDepth;
    if (!CONE) {
        return volume[column + depth];
    }
    float width = widthAt(view, pointOf(met.pixel));
    float below = floor((float(depth) + firstV) * width - firstZ);
    Stack sum = Stack(0.0);
    [[unroll]] for (int tap = 0; tap < 2; tap++) {
        float slice = clamp(below + float(tap), 0.0, float(volumeDepth - 1));
        float weight = slice == below + float(tap) ? heightShare(float(depth), slice, width) : 0.0;
        sum += weight * volume[column + wholeOf(slice)];
    }
    return sum;
}

// stepsOf returns the steps of this pass at which a path may be within a pixel of the band.
ivec2 stepsOf(Path path) {
    float slope = abs(path.slope) < 1e-7 ? 1e-7 : path.slope;
    vec2 ends = (vec2(-1.5, float(path.size.x) + 0.5) - path.start) / slope;
    vec2 steps = vec2(floor(min(ends.x, ends.y)), ceil(max(ends.x, ends.y)));
    return ivec2(clamp(steps, float(first), float(max(first, min(end, path.size.y)))));
}

Stack sumAlong(Line line, vec4 view, int depth) {
    Path path = pathOf(line);
    ivec2 steps = stepsOf(path);
    Stack sum = Stack(0.0);
    for (int step = steps.x + int(gl_LocalInvocationID.y); step < steps.y; step += PHASES) {
        [[unroll]] for (int tap = 0; tap < 2; tap++) {
            Crossing met = crossingOf(line, path, step, tap);
            sum = fma(Stack(met.share), sampleAt(met, view, depth), sum);
        }
    }
    return sum;
}

void main() {
    int place = int(THREAD_ID.x), angle = int(THREAD_ID.z);
    bool exists = place < bins * rayDepth && angle < angles;
    Stack sum = Stack(0.0);
    if (exists) {
        int depth = place % rayDepth;
        vec4 view = views[angle];
        Line line = lineOf(view, float(place / rayDepth));
        sum = sumAlong(line, view, depth) * gain(line, CONE ? float(depth) + firstV : 0.0);
    }
    if (PHASES > 1) {
        parts[gl_LocalInvocationIndex] = sum;
        barrier();
    }
    if (exists && gl_LocalInvocationID.y == 0) {
        [[unroll]] for (int phase = 1; phase < PHASES; phase++) {
            sum += parts[gl_LocalInvocationIndex + phase * GROUP_WIDTH];
        }
        int at = angle * bins * rayDepth + place;
        if (accumulate) {
            sum += rays[at];
        }
        rays[at] = sum;
    }
}
