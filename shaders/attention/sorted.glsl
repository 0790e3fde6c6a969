// The push constants of the kernels that find one level's value gradient by sorting its samples by cell.
//
// Cells have four colours, by whether x0 and y0 are odd. Two cells of one colour share no corner, so they
// can add to the gradient at the same time without atomics. A block is 2 × 2 cells, one of each colour.
// A live sample's key is its index in (colour, batch, head, block row, block column), and a dead one's is
// 4 * colourKeys.

#include "../include/dispatch.glsl"
#include "locate.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count; // samples of this level: rows × points
    uint heads;
    uint itemRows;   // rows in one batch item
    uint pixels;     // bound pixels in one batch item
    uint units;      // in one head of one pixel: see unit.glsl
    uint rowSamples; // L·P
    uint points;
    uint firstSample; // of this level in a row
    uint colourKeys;
    uint colour;    // the one to add
    uint chunkBits; // a chunk is 2^chunkBits samples in sorted order
    Level level;
};

// Cells run from -1 to size - 1 along each axis.
uvec2 blocks() { return uvec2(level.cols, level.rows) / 2 + 1; }

uint keyOf(uint row, ivec2 cell) {
    uvec2 shifted = uvec2(cell + 1), block = shifted / 2, odd = shifted % 2;
    uint map = row / itemRows * heads + row % heads;
    return (2 * odd.y + odd.x) * colourKeys + (map * blocks().y + block.y) * blocks().x + block.x;
}

// Returns the first unit in the value gradient, or ABSENT, at each corner of a block's cell of the current colour.
uvec4 cornersOfBlock(uint block) {
    uint line = block / blocks().x, map = line / blocks().y, item = map / heads;
    uvec2 shifted = 2 * uvec2(block - line * blocks().x, line - map * blocks().y) + uvec2(colour % 2, colour / 2);
    uvec4 corners = cornersOf(ivec2(shifted) - 1, level, pixels);
    return mix(((item * pixels + corners) * heads + map - item * heads) * units, corners, equal(corners, uvec4(ABSENT)));
}

// Returns where a point of this level lies in locations and weights.
uint placeOf(uint row, uint point) { return row * rowSamples + firstSample + point; }
