// The state of furthest-point sampling, over points that have been sorted into tiles that lie close together.
//
// Both buffers are words, in rows of one field each, where a Real takes REAL_WORDS.
// members: for each cloud, rows of tileCount * tileSize: x, y, z, the squared distance to the nearest sample, the index.
// tiles: for each cloud, rows of tileCount: the low corner of the tile's box, the high corner, the distance and the
// index of its furthest member.
//
// A point at distance 0 loses to point 0. So that is the distance of padding and of points that are not finite.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint tileCount;
    uint tileSize;
#ifdef MORE_PARAMS
    MORE_PARAMS
#endif
};

layout(binding = 0) readonly buffer Coords { Real coords[]; };
layout(binding = 1) buffer Members { uint members[]; };
layout(binding = 2) buffer Tiles { uint tiles[]; };

Real3 pointAt(uint index) { return POSITION_AT(coords, GROUP_ID.y * 3 * pointCount, pointCount, index); }

const uint MEMBER_DISTANCE = 3, MEMBER_INDEX = 4;
const uint TILE_LOW = 0, TILE_HIGH = 3, TILE_DISTANCE = 6, TILE_INDEX = 7;

// The last field is the index, which takes one word.
uint fieldAt(uint field, uint lastField, uint rowLength, uint i) {
    uint row = GROUP_ID.y * (lastField * REAL_WORDS + 1) + field * REAL_WORDS;
    return row * rowLength + (field == lastField ? i : i * REAL_WORDS);
}

uint memberAt(uint field, uint place) { return fieldAt(field, MEMBER_INDEX, tileCount * tileSize, place); }

uint tileAt(uint field, uint tile) { return fieldAt(field, TILE_INDEX, tileCount, tile); }
