// The terms of a scatter's sums, listed by source. A term is one tap of one item.
//
// Each cloud has these words in lists:
//   sourceCount + 1            where each source's terms start
//   termCount                  each term's item
//   termCount * WEIGHT_WORDS   each term's weight
//   blockCount                 whether each block of blockSize terms belongs to one source
// Such blocks are summed ahead, so that a source with very many terms is not left to one thread.

#define TERM_COUNT (TAPS * itemCount)

uint startsOf(uint cloud) { return cloud * (sourceCount + 1 + (1 + WEIGHT_WORDS) * TERM_COUNT + blockCount); }

uint itemsOf(uint cloud) { return startsOf(cloud) + sourceCount + 1; }

uint weightsOf(uint cloud) { return itemsOf(cloud) + TERM_COUNT; }

uint blocksOf(uint cloud) { return weightsOf(cloud) + WEIGHT_WORDS * TERM_COUNT; }
