// What the backprojection kernels share. Each gives one square tile of pixels to a group, and for each angle
// loads only the window of detector cells that the tile's rays meet. Cell k covers coordinates [k, k + 1).
//
// slices: (count, height, width), set or added to.
// rows:   (count, angles, bins), of which angleCount rows are used, from firstAngle.
// rays:   one Ray for each of those rows.

#include "../include/dispatch.glsl"
#include "ray.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int firstSlice;
    ivec2 size;          // width and height
    ivec2 corner;        // pixel (0, 0), counted from the pixel that the rays are given for
    vec2 circleCentre;
    float circleRadius;  // pixels beyond it are zero
    int bins;
    int angles;
    int firstAngle;
    int angleCount;
    bool accumulate;
    int partnerOfFirst;  // in a mirrored pass, the angle that pairs with firstAngle, counted from it
    ivec2 flips;         // and 1 for the axis that is mirrored
};

layout(binding = 0) buffer Slices { float slices[]; };
layout(binding = 1) readonly buffer Rows { float rows[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };

// Window is one angle as a tile sees it.
struct Window {
    vec2 slope;  // change of the coordinate per pixel along x and y
    float start; // coordinate of the tile's first pixel, counted from MIDDLE of firstCell
    int firstCell;
};

// Coordinates count from the middle of a cell, so that rounding to nearest finds the cell. It lies a little low,
// so that a ray exactly on a cell's start falls in that cell.
const float MIDDLE = 0.5 - 1.0 / 65536.0;

// Adding ROUNDER to a small float rounds it, and leaves the integer in the low bits. A conversion instead runs
// at a quarter of the speed on NVIDIA's GPUs, and lane by lane on lavapipe.
const float ROUNDER = 12582912.0;

// MARGIN keeps the tile's least coordinate above the window's start in spite of rounding.
const float MARGIN = 1.0 / 64.0;

Window windowOf(int angle, ivec2 tile, int tileSide) {
    Ray ray = rays[angle];
    vec2 pixel = vec2(corner + tile);
    precise float coarse = ray.coarse.z + pixel.x * ray.coarse.x + pixel.y * ray.coarse.y;
    precise float fine = ray.fine.z + pixel.x * ray.fine.x + pixel.y * ray.fine.y;
    vec2 slope = ray.coarse.xy + ray.fine.xy;
    float reach = float(tileSide - 1) * (min(slope.x, 0.0) + min(slope.y, 0.0)) - MARGIN;
    float whole = floor(coarse);
    precise float rest = (coarse - whole) + fine;
    float shift = floor(rest + reach);
    precise float firstCell = (whole + shift) + ROUNDER;
    return Window(slope, rest - shift - MIDDLE, floatBitsToInt(firstCell) - floatBitsToInt(ROUNDER));
}

int rowStart(int slice, int angle) {
    return (slice * angles + firstAngle + angle) * bins;
}

// The bin past the last repeats it, which makes the last cell flat.
float binAt(int row, int bin) {
    return rows[row + clamp(bin, 0, bins - 1)];
}

bool onDetector(int cell) {
    return uint(cell) < uint(bins);
}

// A tile wholly outside the circle has no angles to add.
int anglesOf(ivec2 tile, int tileSide) {
    vec2 nearest = clamp(circleCentre, vec2(tile), vec2(tile + tileSide - 1));
    return distance(nearest, circleCentre) > circleRadius + 1.0 ? 0 : angleCount;
}

void store(int slice, ivec2 pixel, float sum) {
    if (all(lessThan(pixel, size))) {
        int at = (slice * size.y + pixel.y) * size.x + pixel.x;
        vec2 offset = vec2(pixel) - circleCentre;
        if (accumulate) {
            sum += slices[at];
        }
        slices[at] = dot(offset, offset) > circleRadius * circleRadius ? 0.0 : sum;
    }
}
