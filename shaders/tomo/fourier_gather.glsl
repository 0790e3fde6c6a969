// What the two kernels share that gather the terms of the spokes onto a band of the frequency grid, weighted by a
// separable bump.
//
// The grid has size.x by size.y cells, of which only the half with u > 0 is kept. Cell (column, row) lies at
// (u, v) = (column + 1/2, row - size.y / 2). Term k of a spoke lies at k * step, and its conjugate at -k * step.
//
// band:    (slices, columns, size.y), from firstColumn on, set or added to.
// spokes:  (slices, angles, terms), in order of bearing. steps: one for each.
// buckets: for bucketCount + 1 evenly spaced bearings, the number of spokes before it.

#include "fourier.glsl"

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
    int slices;
};

layout(binding = 2) readonly buffer Steps { vec2 steps[]; };
layout(binding = 3) readonly buffer Buckets { int buckets[]; };

const float BUMP_RADIUS = 2.5;
const float HALF_TILE = 0.5 * (TILE - 1);
const float REACH = HALF_TILE + BUMP_RADIUS; // a term this far from a tile's middle, either way, misses it
const float ROUNDER = 12582912.0;            // see backproject.glsl

// A tile's cells, from its middle, in units of the bump's radius.
const vec4 CELLS = (vec4(0, 1, 2, 3) - HALF_TILE) / BUMP_RADIUS;

// The bump of ops/tomo/fourier_tables.go at four places, which are in units of its radius.
vec4 bump(vec4 x) {
    vec4 s = max(1 - x * x, 0.0);
    return s * (0.046398 + s * (-0.186469 + s * (1.192882 + s * (-1.361021 + s * 1.308209))));
}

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
