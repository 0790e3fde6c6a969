// Finds the first points in each ball by merging the chains of the 27 cells around its centre. They come in order of
// index, so a search ends as soon as it has enough, however many points the ball holds. See cells.glsl and chains.glsl.
//
// centres: (clouds, 3, centreCount), of which ballCount are searched, from firstCentre on.
// indices: (clouds, ballCount, slotCount), written only as far as there are hits.
// progress: (1 + 27 + 1, clouds, ballCount): the count of hits, with UNFINISHED if a later dispatch has to go on;
// for that dispatch the next link of each chain; and with isOrdered, the balls in the order that threads take them.
// One thread for each ball, with y along the clouds.

#define MORE_PARAMS \
    Real squaredRadius; uint centreCount; uint firstCentre; uint ballCount; uint allBalls; uint slotCount; \
    uint stepLimit; bool isOrdered; bool resumes;
#include "cells.glsl"
#include "chains.glsl"

layout(binding = 0) readonly buffer Centres { Real centres[]; };
layout(binding = 1) readonly buffer Chains { uint chains[]; };
layout(binding = 2) buffer Progress { uint progress[]; };
layout(binding = 3) writeonly buffer Indices { uint indices[]; };

const uint UNFINISHED = 1u << 31;

// Each variable has the next links of a layer of cells. SwiftShader takes minutes to compile them as an array.
struct Layer {
    uvec3 a, b, c;
};
Layer under, level, over;

uvec3 headsOf(uvec3 cell) {
    return uvec3(chains[headAt(bucketOf(cell - uvec3(1, 0, 0)))], chains[headAt(bucketOf(cell))],
                 chains[headAt(bucketOf(cell + uvec3(1, 0, 0)))]);
}

Layer layerAround(uvec3 cell) { return Layer(headsOf(cell - uvec3(0, 1, 0)), headsOf(cell), headsOf(cell + uvec3(0, 1, 0))); }

uvec3 savedRow(uint at) { return uvec3(progress[at], progress[at + allBalls], progress[at + 2 * allBalls]); }

Layer savedLayer(uint at) { return Layer(savedRow(at), savedRow(at + 3 * allBalls), savedRow(at + 6 * allBalls)); }

void save(uint at, uvec3 row) {
    progress[at] = row.x;
    progress[at + allBalls] = row.y;
    progress[at + 2 * allBalls] = row.z;
}

void save(uint at, Layer layer) {
    save(at, layer.a);
    save(at + 3 * allBalls, layer.b);
    save(at + 6 * allBalls, layer.c);
}

// Cells that share a bucket move on together, so no point comes twice.
uvec3 advanced(uvec3 row, uint link, uint after) { return mix(row, uvec3(after), equal(row, uvec3(link))); }

Layer advanced(Layer layer, uint link, uint after) {
    return Layer(advanced(layer.a, link, after), advanced(layer.b, link, after), advanced(layer.c, link, after));
}

uvec3 earliestOf(Layer layer) { return max(max(layer.a, layer.b), layer.c); }

uint earliestLink() {
    uvec3 links = max(max(earliestOf(under), earliestOf(level)), earliestOf(over));
    return max(max(links.x, links.y), links.z);
}

void main() {
    if (THREAD_ID.x >= ballCount) {
        return;
    }
    uint firstBall = GROUP_ID.y * ballCount, ball = firstBall + THREAD_ID.x;
    if (isOrdered) {
        ball = progress[28 * allBalls + ball];
    }
    if (resumes && progress[ball] < UNFINISHED) {
        return;
    }
    Real3 centre = POSITION_AT(centres, GROUP_ID.y * 3 * centreCount, centreCount, firstCentre + ball - firstBall);
    uvec3 savedAt = ball + uvec3(1, 10, 19) * allBalls;
    uint hits = 0;
    if (resumes) {
        hits = progress[ball] - UNFINISHED;
        under = savedLayer(savedAt.x);
        level = savedLayer(savedAt.y);
        over = savedLayer(savedAt.z);
    } else {
        uvec3 cell = cellOf(centre);
        under = layerAround(cell - uvec3(0, 0, 1));
        level = layerAround(cell);
        over = layerAround(cell + uvec3(0, 0, 1));
    }

    uint link = isFinitePosition(centre) ? earliestLink() : 0;
    for (uint step = 0; all(bvec3(step < stepLimit, link != 0, hits < slotCount)); step++) {
        uint node = nodeAt(~link), after = chains[node + 3 * REAL_WORDS];
        Real3 position = Real3(REAL_AT(chains, node), REAL_AT(chains, node + REAL_WORDS), REAL_AT(chains, node + 2 * REAL_WORDS));
        if (isBelow(squaredNorm(position - centre), squaredRadius)) {
            indices[ball * slotCount + hits] = ~link;
            hits++;
        }
        under = advanced(under, link, after);
        level = advanced(level, link, after);
        over = advanced(over, link, after);
        link = earliestLink();
    }

    if (link != 0 && hits < slotCount) {
        hits += UNFINISHED;
        save(savedAt.x, under);
        save(savedAt.y, level);
        save(savedAt.z, over);
    }
    progress[ball] = hits;
}
