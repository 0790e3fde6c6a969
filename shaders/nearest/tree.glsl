// A balanced k-d tree over each cloud's centres: every node cuts its centres in two along one axis, so the cells
// adapt to any density, scale and offset.
//
// The root is node 1, and the children of n are 2n and 2n + 1. Leaves start at node 1 << depth. Centres are padded
// to a multiple of CHUNK and fill the leaves from the left, and nodes past the last leaf have no record.
//
// tree: (clouds, recordCount, 4) of uvec4, so a step of the search reads 64 bytes whatever the node.
//   a leaf's record:   four centres as (x, y, z, index)
//   any other record:  for each child, its box as (low corner, lowest index) and (high corner, 0)
//
// The tree is built from three lists of the centres, one sorted along each axis. Cutting a level partitions all
// three stably, so each node's part of each list stays sorted, and gives its extent and its median by look-up.
// keys, lists: (clouds, 3, paddedCount).

#include "../include/dispatch.glsl"
#include "keys.glsl"
#include "nearest.glsl"

layout(local_size_x = 128) in;

const uint LEAF = 4;
const uint CHUNK = 8; // the places in a list that one thread moves; never more than a node that is cut

// The key of a centre that is padding or not finite.
const uint LAST_KEY = 0xff7fffffu;

#define THREAD_X (GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex)
