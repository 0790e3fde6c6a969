// Fills the members and tiles of tiles.glsl, as they are before any sample has been measured.
//
// order: (clouds, pointCount), the points by cell, counted across clouds. One thread for each tile, with y along
// the clouds.

#include "../include/distance.glsl"
#include "tiles.glsl"

layout(local_size_x = 32) in;

layout(binding = 3) readonly buffer Order { uint order[]; };

void main() {
    uint tile = THREAD_ID.x, firstPoint = GROUP_ID.y * pointCount;
    if (tile >= tileCount) {
        return;
    }
    Real3 low = Real3(0.0), high = Real3(0.0);
    bool isEmpty = true;
    uint lowestIndex = 0xffffffffu;
    for (uint place = tile * tileSize; place < (tile + 1) * tileSize; place++) {
        uint index = order[firstPoint + min(place, pointCount - 1)] - firstPoint;
        Real3 position = pointAt(index);
        bool counts = place < pointCount && index > 0 && isFinitePosition(position);
        if (counts) {
            low = isEmpty ? position : min(low, position);
            high = isEmpty ? position : max(high, position);
            lowestIndex = min(lowestIndex, index);
            isEmpty = false;
        }
        [[unroll]] for (uint axis = 0; axis < 3; axis++) {
            STORE_REAL(members, memberAt(axis, place), position[axis])
        }
        STORE_REAL(members, memberAt(MEMBER_DISTANCE, place), counts ? infinity() : 0.0)
        members[memberAt(MEMBER_INDEX, place)] = index;
    }

    [[unroll]] for (uint axis = 0; axis < 3; axis++) {
        STORE_REAL(tiles, tileAt(TILE_LOW + axis, tile), low[axis])
        STORE_REAL(tiles, tileAt(TILE_HIGH + axis, tile), high[axis])
    }
    STORE_REAL(tiles, tileAt(TILE_DISTANCE, tile), isEmpty ? 0.0 : infinity())
    tiles[tileAt(TILE_INDEX, tile)] = lowestIndex;
}
