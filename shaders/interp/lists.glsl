// The terms of the backward sums, listed by centre. A term is one of a point's three weights.
//
// Each cloud has these words in lists:
//   centreCount + 1   where each centre's terms start
//   3 * pointCount    each term's point
//   3 * pointCount    each term's weight
//   blockCount        whether each block of blockSize terms belongs to one centre
// Such blocks are summed ahead, so that a centre with very many terms is not left to one thread.

uint startsOf(uint cloud) { return cloud * (centreCount + 1 + 6 * pointCount + blockCount); }

uint pointsOf(uint cloud) { return startsOf(cloud) + centreCount + 1; }

uint weightsOf(uint cloud) { return pointsOf(cloud) + 3 * pointCount; }

uint blocksOf(uint cloud) { return weightsOf(cloud) + 3 * pointCount; }
