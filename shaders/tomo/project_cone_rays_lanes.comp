#version 450
#extension GL_GOOGLE_include_directive : require
// A cone beam's forward projector, as project_cone_lanes.glsl describes. The outputs are bins, and z runs over angles.
// Bins past the last repeat it, and so store the same values again.

#include "project_cone_lanes.glsl"

float row;

// Rays are under two voxels apart, so two runs hold both neighbours of every lane's height.
float sampleColumn(int column, float width) {
    float below = clamp(floor((row + firstV) * width - firstZ), 0.0, float(volumeDepth - 2));
    int voxel = column + wholeOf(below);
    int start = min(subgroupBroadcast(voxel, 0), size.x * size.y * volumeDepth - RUNS * int(LANES));
    vec3 window = windowAt(start);
    return heightShare(row, below, width) * pick(window, voxel - start)
        + heightShare(row, below + 1.0, width) * pick(window, voxel - start + 1);
}

void main() {
    int bin = min(int(GROUP_ID.y * LANES + LANE), bins - 1), angle = int(GROUP_ID.z), ray = angle * bins + bin;
    vec4 view = views[angle];
    Line line = lineOf(view, float(bin));
    Path path = pathOf(line);
    row = float(runStart(rayDepth) + int(LANE));

    float sums[LANES] = float[](0, 0, 0, 0, 0, 0, 0, 0);
    [[unroll]] for (int i = 0; i < COUNT; i++) {
        [[unroll]] for (int tap = 0; tap < 2; tap++) {
            Crossing met = crossingOf(line, path, first + i, tap);
            int column = met.index * volumeDepth;
            float width = widthAt(view, pointOf(met.pixel));
#define ADD(j) sums[j] += subgroupBroadcast(met.share, j) * sampleColumn(subgroupBroadcast(column, j), subgroupBroadcast(width, j));
            EACH_LANE(ADD)
        }
    }
#define FINISH(j) sums[j] = earlierSums(subgroupBroadcast(ray, j), rayDepth) \
    + sums[j] * gain(Line(line.normal, subgroupBroadcast(line.u, j), subgroupBroadcast(line.reach, j)), row + firstV);
    EACH_LANE(FINISH)
#define STORE(j) store(subgroupBroadcast(ray, j), rayDepth, sums[j]);
    EACH_LANE(STORE)
}
