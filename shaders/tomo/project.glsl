// The projector's matrix, which its forward and adjoint kernels share. It is Joseph's (1982): a ray crosses each row
// of pixels, or each column if it runs nearer to x, and takes a linear interpolation there.
//
// Both directions get an entry from the same precise arithmetic on the same numbers, so they agree to the last bit
// however a coordinate was rounded.
//
// volume: (rows, width, volume depth), a band of the slices' rows.
// rays:   (angles, bins, ray depth), a run of the angles.
// views:  cosine, sine and axis for each of those angles.
// The depth runs over slices, or a cone beam's detector rows.

#include "../include/dispatch.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    ivec2 size;        // of the band: its width and rows
    vec2 axisPixel;    // in the whole slice
    int top;           // the band's first row
    int bins;
    int angles;
    int volumeDepth;   // both in elements of the buffers
    int rayDepth;
    int first;         // this pass takes the steps along a ray, or the adjoint's angles, in [first, end)
    int end;
    bool accumulate;
    float spread;      // 1 over the source's distance
    float radius;      // the adjoint is zero beyond it
    float firstZ;      // the heights of a cone's first slice and first detector row, above the source
    float firstV;
};

layout(constant_id = 0) const bool DIVERGES = false;

layout(binding = 2) readonly buffer Views { vec4 views[]; };

// wholeOf converts a whole number of under 2^22 by an addition. A conversion runs at a quarter of the speed on
// NVIDIA's GPUs, and lane by lane on lavapipe.
int wholeOf(float whole) {
    const float ROUNDER = 12582912.0;
    precise float rounded = whole + ROUNDER;
    return floatBitsToInt(rounded) - floatBitsToInt(ROUNDER);
}

// Line is a ray within a slice: the points p with dot(normal, p) = u.
struct Line {
    vec2 normal;
    float u;
    float reach; // dot(normal, p) changes by this much from a pixel to the next across the ray
};

Line lineOf(vec4 view, float bin) {
    precise float u = bin - view.z;
    precise vec2 normal = vec2(view.x, -view.y);
    if (DIVERGES) {
        normal -= (u * spread) * view.yx;
    }
    return Line(normal, u, max(abs(normal.x), abs(normal.y)));
}

// pointOf gives a pixel of the band as its place from the axis.
vec2 pointOf(vec2 pixel) {
    precise vec2 point = vec2(pixel.x, pixel.y + float(top)) - axisPixel;
    return point;
}

// An entry of the matrix is share times gain, and for a cone beam times heightShare.
float share(Line line, vec2 point) {
    precise float off = fma(line.normal.x, point.x, fma(line.normal.y, point.y, -line.u));
    precise float left = line.reach - abs(off);
    return max(left, 0.0);
}

// gain is the ray's length between two crossings, over its reach. v is its height on the detector.
float gain(Line line, float v) {
    float stretch = DIVERGES ? sqrt(1.0 + spread * spread * (line.u * line.u + v * v)) : 1.0;
    return stretch / (line.reach * line.reach);
}

// widthAt is how far apart neighbouring rays are at a point, in voxels.
float widthAt(vec4 view, vec2 point) {
    precise float width = fma(fma(point.x, view.y, point.y * view.x), spread, 1.0);
    return DIVERGES ? width : 1.0;
}

float heightShare(float row, float slice, float width) {
    precise float left = 1.0 - abs(fma(row + firstV, width, -(slice + firstZ)));
    return max(left, 0.0);
}

// Path is a ray's way through the band. At a step along one axis it is at start + slope * step on the other.
struct Path {
    bool byRows; // the steps are along y
    float start;
    float slope;
    ivec2 size;  // of the band, across and along
};

Path pathOf(Line line) {
    bool byRows = abs(line.normal.x) >= abs(line.normal.y);
    vec2 normal = byRows ? line.normal : line.normal.yx;
    float start = (line.u - dot(line.normal, pointOf(vec2(0.0)))) / normal.x;
    return Path(byRows, start, -normal.y / normal.x, byRows ? size : size.yx);
}

// Crossing is one of the two pixels that a path passes between, at one step. Outside the band, its share is 0.
struct Crossing {
    vec2 pixel;
    int index;
    float share;
};

Crossing crossingOf(Line line, Path path, int step, int tap) {
    vec2 wanted = vec2(floor(fma(float(step), path.slope, path.start)) + float(tap), step);
    vec2 nearest = clamp(wanted, vec2(0.0), vec2(path.size - 1));
    vec2 pixel = mix(nearest.yx, nearest, bvec2(path.byRows));
    float inside = share(line, pointOf(pixel));
    return Crossing(pixel, wholeOf(pixel.y) * size.x + wholeOf(pixel.x), mix(0.0, inside, all(equal(nearest, wanted))));
}

// shadowOf returns the open interval of bins whose rays may have a share of a point, as its middle and half its length.
vec2 shadowOf(vec4 view, vec2 point) {
    float width = widthAt(view, point);
    float middle = (point.x * view.x - point.y * view.y) / width + view.z;
    // From one bin to the next, a line's reach changes by no more than the spread.
    return vec2(middle, DIVERGES ? lineOf(view, middle).reach / max(width - spread, 1e-6) : 1.0);
}

bool inCircle(vec2 point) {
    return dot(point, point) <= radius * radius;
}
