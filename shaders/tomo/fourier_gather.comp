#version 450
#extension GL_GOOGLE_include_directive : require
// Gathers the terms of the spokes onto a band of the frequency grid, weighted by a separable bump.
//
// The grid has size.x by size.y cells, of which only the half with u > 0 is kept. Cell (column, row) lies at
// (u, v) = (column + 1/2, row - size.y / 2). Term k of a spoke lies at k * step, and its conjugate at -k * step.
//
// band:    (slices, columns, size.y), from firstColumn on, set or added to.
// spokes:  (slices, angles, terms), in order of bearing. steps: one for each.
// buckets: for bucketCount + 1 evenly spaced bearings, the number of spokes before it.
//
// A thread sums a tile of cells in registers, so one load and 2 * TILE bumps serve TILE² cells. x runs along
// the tiles of a column, y across columns and z over slices. All spokes meet at the origin, so on a GPU the
// tiles of the core are left to a second dispatch, in which a group is a TEAM that shares out one tile's spokes.

#include "fourier_terms.glsl"

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int TEAM = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    ivec2 size;
    ivec2 firstTile; // of this dispatch, as (column, row)
    ivec2 endTile;
    float core;      // tiles whose middles are within this of the origin, each way, are skipped
    float cutoff;    // the spokes' length, in cycles per pixel
    int firstColumn;
    int columns;
    int angles;
    int terms;
    int bucketCount;
    bool accumulate;
};

layout(binding = 0) buffer Band { complex band[]; };
layout(binding = 1) readonly buffer Spokes { complex spokes[]; };
layout(binding = 2) readonly buffer Steps { vec2 steps[]; };
layout(binding = 3) readonly buffer Buckets { int buckets[]; };

const float HALF_TILE = 0.5 * (TILE - 1);
const float REACH = HALF_TILE + BUMP_RADIUS; // a term this far from a tile's middle, either way, misses it
const float ROUNDER = 12582912.0;            // see backproject.glsl

// A tile's cells, from its middle, in units of the bump's radius.
const vec4 CELLS = (vec4(0, 1, 2, 3) - HALF_TILE) / BUMP_RADIUS;

// A bearing rises from -1 to 1 as a line through the origin turns anticlockwise from one upright to the next.
float bearing(vec2 point) {
    return (point.x < 0 ? -point.y : point.y) / (abs(point.x) + abs(point.y));
}

int bucketOf(float bearing) {
    return clamp(int((bearing + 1) * 0.5 * float(bucketCount)), 0, bucketCount - 1);
}

vec2 side(vec2 of) { return mix(vec2(-REACH), vec2(REACH), greaterThan(of, vec2(0))); }

// Returns the first spoke that may reach a tile, and how many do. They run on from the last spoke to spoke 0.
ivec2 spokesNear(vec2 middle) {
    if (max(abs(middle.x), abs(middle.y)) < REACH + 1) {
        return ivec2(0, angles);
    }
    // The two corners of the tile's reach that bound it, as seen from the origin.
    vec2 clockwise = vec2(middle.y, -middle.x), inwards = -side(middle);
    float from = bearing(middle + side(inwards + clockwise)), to = bearing(middle + side(inwards - clockwise));
    int first = buckets[bucketOf(from)], end = buckets[bucketOf(to) + 1] + (to < from ? angles : 0);
    return ivec2(first, min(end - first, angles));
}

vec2 middleOf(ivec2 tile) { return vec2(tile * TILE) + HALF_TILE + vec2(0.5, -size.y / 2); }

// Frequencies repeat with the grid's size, and the spokes are less than one size long, so they can reach four images
// of a tile.
vec2 imageOf(vec2 middle, int image) { return middle - vec2(image & 1, image >> 1) * sign(middle) * vec2(size); }

bool withinCutoff(vec2 middle) {
    vec2 nearest = max(abs(middle) - REACH, 0.0) / vec2(size);
    return dot(nearest, nearest) < cutoff * cutoff;
}

// Returns the first and last k at which a spoke reaches a tile. If there are none, the first is past the last.
vec2 termsNear(vec2 middle, vec2 step) {
    vec2 perCell = 1 / step;
    vec2 enters = (middle - REACH * sign(step)) * perCell, leaves = (middle + REACH * sign(step)) * perCell;
    return vec2(ceil(max(max(enters.x, enters.y), float(1 - terms))), min(min(leaves.x, leaves.y), float(terms - 1)));
}

int cellIndex(int slice, ivec2 tile, int cell) {
    return (slice * columns + tile.x * TILE + cell / TILE - firstColumn) * size.y + tile.y * TILE + cell % TILE;
}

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
            sums[i] = fma(term * across[i / TILE], vec2(along[i % TILE]), sums[i]);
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
