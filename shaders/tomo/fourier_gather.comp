#version 450
#extension GL_GOOGLE_include_directive : require
// Gathers spokes onto a band, as in fourier_gather.glsl.
//
// A thread sums a tile of cells in registers, so one load and 2 * TILE bumps serve TILE² cells. x runs along
// the tiles of a column, y across columns and z over slices. All spokes meet at the origin, so on a GPU the
// tiles of the core are left to a second dispatch, in which a group is a TEAM that shares out one tile's spokes.

#include "fourier_gather.glsl"

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int TEAM = 1;

layout(binding = 0) buffer Band { complex band[]; };
layout(binding = 1) readonly buffer Spokes { complex spokes[]; };

complex sums[TILE * TILE];

// No loop here is a do-while: on SwiftShader, a lane that leaves one early loses its last iteration's sums.
void addSpoke(int spoke, vec2 middle) {
    vec2 step = steps[spoke], span = termsNear(middle, step);
    int start = (int(GROUP_ID.z) * angles + spoke) * terms - floatBitsToInt(ROUNDER);
    for (float k = span.x; k <= span.y; k++) {
        complex term = spokes[start + floatBitsToInt(abs(k) + ROUNDER)];
        term.y = k < 0 ? -term.y : term.y;
        vec2 place = (k * step - middle) * (1 / BUMP_RADIUS);
        vec4 across = bump(CELLS - place.x), along = bump(CELLS - place.y);
        [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
            sums[i] += term * across[i / TILE] * along[i % TILE];
        }
    }
}

// Returns whether any spoke came near.
bool addImages(vec2 middle, int member) {
    bool met = false;
    for (int image = 0; image < 4; image++) {
        vec2 place = imageOf(middle, image);
        if (withinCutoff(place)) {
            ivec2 near = spokesNear(place);
            met = met || near.y > 0;
            for (int i = member; i < near.y; i += TEAM) {
                addSpoke(near.x + i - (near.x + i < angles ? 0 : angles), place);
            }
        }
    }
    return met;
}

// The extra place keeps the cells of one member in different banks.
shared complex shares[TEAM > 1 ? TILE * TILE : 1][TEAM + 1];

void storeForTeam(ivec2 tile, int member) {
    [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
        shares[TEAM > 1 ? i : 0][member] = sums[i];
    }
    barrier();
    if (member < TILE * TILE) {
        complex sum = accumulate ? band[cellIndex(int(GROUP_ID.z), tile, member)] : complex(0);
        for (int i = 0; i < TEAM; i++) {
            sum += shares[member][i];
        }
        band[cellIndex(int(GROUP_ID.z), tile, member)] = sum;
    }
}

void store(ivec2 tile) {
    if (accumulate) {
        [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
            sums[i] += band[cellIndex(int(GROUP_ID.z), tile, i)];
        }
    }
    [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
        band[cellIndex(int(GROUP_ID.z), tile, i)] = sums[i];
    }
}

void main() {
    ivec2 tile = firstTile + ivec2(TEAM > 1 ? GROUP_ID.yx : THREAD_ID.yx);
    vec2 middle = middleOf(tile);
    if (TEAM == 1 && (any(greaterThanEqual(tile, endTile)) || max(middle.x, abs(middle.y)) < core)) {
        return;
    }
    [[unroll]] for (int i = 0; i < TILE * TILE; i++) {
        sums[i] = complex(0);
    }
    int member = TEAM > 1 ? int(gl_LocalInvocationID.x) : 0;
    bool met = addImages(middle, member);
    if (TEAM > 1) {
        storeForTeam(tile, member);
    } else if (met || !accumulate) {
        store(tile);
    }
}
