// The points of each bucket of cells.glsl, chained in order of index.
//
// Each cloud has these words in chains:
//   bucketCount    the link to each bucket's first point
//   for each point x, y and z, and the link to the next in its bucket
// A link is the complement of an index, so that the largest is the earliest, and 0 ends a chain.

const uint NODE_WORDS = 3 * REAL_WORDS + 1;

uint headAt(uint bucket) { return GROUP_ID.y * (bucketCount + NODE_WORDS * pointCount) + bucket; }

uint nodeAt(uint point) { return headAt(bucketCount) + NODE_WORDS * point; }
