// Furthest-point sampling that measures only the tiles which a new sample can change: those whose box is nearer to it
// than their furthest member is to an earlier one. The result is that of measuring every point. See tiles.glsl.
//
// samples: (clouds, sampleCount), which starts at zero. Those from firstStep to endStep are written.
// A group has a cloud, along y. Thread t alone reads and writes the tiles and the members t, t + THREADS, and so on,
// so the threads exchange nothing but votes.

layout(local_size_x_id = 0) in;

#extension GL_EXT_control_flow_attributes : require
#include "vote.glsl"

#define MORE_PARAMS uint sampleCount; uint firstStep; uint endStep;
#include "tiles.glsl"

layout(binding = 3) buffer Samples { uint samples[]; };

// A tile is a multiple of this many members for each thread, whose loads are in flight together.
const uint BATCH = 4;

Real3 cornerAt(uint field, uint tile) {
    return Real3(REAL_AT(tiles, tileAt(field, tile)), REAL_AT(tiles, tileAt(field + 1, tile)),
                 REAL_AT(tiles, tileAt(field + 2, tile)));
}

// Gives a bit for each of the thread's next 32 tiles that the centre can change. The others join `own` as they are.
uint tilesNear(Real3 centre, uint firstTile, inout Claim own) {
    uint near = 0;
    for (uint bit = 0, tile = firstTile + SELF; bit < 32 && tile < tileCount; bit++, tile += THREADS) {
        Real3 gap = max(max(cornerAt(TILE_LOW, tile) - centre, centre - cornerAt(TILE_HIGH, tile)), 0.0);
        Real furthest = REAL_AT(tiles, tileAt(TILE_DISTANCE, tile));
        if (isBelow(squaredNorm(gap), furthest)) {
            near |= 1u << bit;
        } else if (furthest >= own.distance) {
            own = stronger(own, Claim(furthest, tiles[tileAt(TILE_INDEX, tile)]));
        }
    }
    return near;
}

// Measures the thread's members of a tile, and gives the furthest.
Claim measure(Real3 centre, uint tile) {
    Claim furthest = NO_CLAIM;
    for (uint first = tile * tileSize + SELF; first < (tile + 1) * tileSize; first += BATCH * THREADS) {
        Real distance[BATCH], nearest[BATCH];
        uint index[BATCH];
        [[unroll]] for (uint i = 0; i < BATCH; i++) {
            uint place = first + i * THREADS;
            Real3 position = Real3(REAL_AT(members, memberAt(0, place)), REAL_AT(members, memberAt(1, place)),
                                   REAL_AT(members, memberAt(2, place)));
            distance[i] = squaredNorm(position - centre);
            nearest[i] = REAL_AT(members, memberAt(MEMBER_DISTANCE, place));
            index[i] = members[memberAt(MEMBER_INDEX, place)];
        }
        [[unroll]] for (uint i = 0; i < BATCH; i++) {
            if (isBelow(distance[i], nearest[i])) {
                nearest[i] = distance[i];
                STORE_REAL(members, memberAt(MEMBER_DISTANCE, first + i * THREADS), distance[i])
            }
            furthest = stronger(furthest, Claim(nearest[i], index[i]));
        }
    }
    return furthest;
}

uint firstOf(uint near, uint firstTile) { return near == 0 ? NONE : firstTile + findLSB(near) * THREADS + SELF; }

void main() {
    openVotes();
    uint last = samples[GROUP_ID.y * sampleCount + firstStep - 1];
    // Point 0 comes up again only when every point has been taken, and the remaining samples are then 0 already.
    for (uint step = firstStep; step < endStep && (last != 0 || step == 1); step++) {
        Real3 centre = pointAt(last);
        Claim own = Claim(0.0, 0);
        for (uint firstTile = 0; firstTile < tileCount; firstTile += 32 * THREADS) {
            uint near = tilesNear(centre, firstTile, own), next = firstOf(near, firstTile);
            vote(NO_CLAIM, next);
            while (next != NONE) {
                uint tile = next;
                bool isOwner = tile % THREADS == SELF;
                near &= near - uint(isOwner);
                next = firstOf(near, firstTile);
                Claim furthest = vote(measure(centre, tile), next);
                own = stronger(own, furthest);
                if (isOwner) {
                    STORE_REAL(tiles, tileAt(TILE_DISTANCE, tile), furthest.distance)
                    tiles[tileAt(TILE_INDEX, tile)] = furthest.index;
                }
            }
        }
        last = furthestOf(own);
        if (SELF == 0) {
            samples[GROUP_ID.y * sampleCount + step] = last;
        }
    }
}
