#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_shuffle : require
// Backprojection for software drivers, where a load costs as much as dozens of shuffles.
// Buffers are as in backproject.glsl.
//
// A group is one subgroup, and owns a tile of side 2 * LANES in slice z. For each angle it loads the tile's
// window of 3 * LANES cells into three registers. The tile is 4 x 4 patches, each of which meets fewer than
// LANES cells. Those lie in different lanes, so two selects gather them into one register, from which each
// pixel picks its own by a shuffle.
//
// With two SIDES, the grid covers half of the slice, and a group also makes the mirror image of its tile. That
// takes the same coordinates, in the rows of the partner angles.

#include "backproject.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int LANES = 8; // 4, 8 or 16
layout(constant_id = 1) const int SIDES = 1;

const int TILE = 2 * LANES;
const int PATCH = LANES / 2;      // its side; the lanes cover two of its rows at a time
const int STRIPS = PATCH / 2;     // pairs of rows in a patch
const int MAX_STRIPS = 4;

int lane;
ivec2 place; // in a patch

// View is one angle, ready for the patches.
struct View {
    vec2 lines[3]; // in each cell the row is the line x + y * coordinate
    vec2 slope;
    float own;     // the coordinate of this lane's pixel in the first patch
    float expiry;  // the offset of a patch at which this lane moves on to its second cell
};

// viewOf takes the window that a lane holds.
View viewOf(Window windows, int holder, int row) {
    View view;
    view.slope = subgroupShuffle(windows.slope, holder);
    float start = subgroupShuffle(windows.start, holder);
    int cell = subgroupShuffle(windows.firstCell, holder) + lane;

    float values[3];
    [[unroll]] for (int part = 0; part < 3; part++) {
        values[part] = binAt(row, cell + part * LANES);
    }
    [[unroll]] for (int part = 0; part < 3; part++) {
        // The window's very last cell gets a wrong neighbour, but no ray reaches it.
        float offered = lane == 0 ? values[min(part + 1, 2)] : values[part];
        float rise = subgroupShuffle(offered, (lane + 1) % LANES) - values[part];
        vec2 line = vec2(values[part] - rise * (float(lane + part * LANES) - MIDDLE), rise);
        view.lines[part] = mix(vec2(0.0), line, bvec2(onDetector(cell + part * LANES)));
    }
    view.own = start + dot(vec2(place), view.slope);
    // A cell expires once it is more than half a register behind the middle of the patch.
    view.expiry = float(lane + LANES / 2) - start - (view.slope.x + view.slope.y) * (0.5 * float(PATCH - 1));
    return view;
}

float valueAt(View view, int patchIndex, int strip) {
    float offset = float(patchIndex % 4 * PATCH) * view.slope.x + float(patchIndex / 4 * PATCH) * view.slope.y;
    vec2 near = mix(view.lines[0], view.lines[1], bvec2(offset > view.expiry));
    near = mix(near, view.lines[2], bvec2(offset > view.expiry + float(LANES)));
    float coordinate = (view.own + float(2 * strip) * view.slope.y) + offset;
    precise float rounded = coordinate + ROUNDER;
    vec2 line = subgroupShuffle(near, floatBitsToInt(rounded) & (LANES - 1));
    return fma(line.y, coordinate, line.x);
}

void main() {
    lane = int(gl_SubgroupInvocationID);
    place = ivec2(lane % PATCH, lane / PATCH);
    ivec2 tile = ivec2(GROUP_ID.xy) * TILE;
    int slice = firstSlice + int(GROUP_ID.z);
    int count = anglesOf(tile, TILE);

    float sums[2 * 16 * MAX_STRIPS];
    [[unroll]] for (int i = 0; i < SIDES * 16 * STRIPS; i++) {
        sums[i] = 0.0;
    }

    for (int first = 0; first < count; first += LANES) {
        Window windows = windowOf(min(first + lane, count - 1), tile, TILE); // one angle in each lane

        for (int holder = 0; holder < min(LANES, count - first); holder++) {
            View view = viewOf(windows, holder, rowStart(slice, first + holder)), partner;
            if (SIDES == 2) {
                partner = viewOf(windows, holder, rowStart(slice, partnerOfFirst - (first + holder)));
            }
            [[unroll]] for (int i = 0; i < 16 * STRIPS; i++) {
                sums[SIDES * i] += valueAt(view, i / STRIPS, i % STRIPS);
                if (SIDES == 2) {
                    sums[2 * i + 1] += valueAt(partner, i / STRIPS, i % STRIPS);
                }
            }
        }
    }

    [[unroll]] for (int i = 0; i < 16 * STRIPS; i++) {
        int p = i / STRIPS;
        ivec2 pixel = tile + place + PATCH * ivec2(p % 4, p / 4) + ivec2(0, 2 * (i % STRIPS));
        ivec2 across = flips * (size - 1 - 2 * pixel); // to its mirror image
        if (SIDES == 1 || across.x + across.y >= 0) {
            store(slice, pixel, sums[SIDES * i]);
        }
        if (SIDES == 2 && across.x + across.y > 0) {
            store(slice, pixel + across, sums[2 * i + 1]);
        }
    }
}
