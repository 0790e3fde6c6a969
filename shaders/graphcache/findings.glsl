// The state of one query, at binding 0. The header mirrors the one in findings.go. Behind it lie planes of
// `plane` words, each with an entry for every key, in query order:
//
//   0     the address of the key's first edge; 0 for a miss until its edges are fetched
//   1     its degree; for a miss, until then, 1 if the key is due
//   2, 3  the position of a hit's first edge in the graph, if positions are kept

layout(binding = 0) buffer Findings {
    uint hits;
    uint due;
    uint hitEdges;
    uint hitEdgesOverflow;
    uint fault; // the complement of the place of the first bad key or offset, or 0
    uint uncounted;
    uint keysBefore; // in the table
    uint keysAfter;
    uvec2 faultValue;
    uvec2 faultPrevious;
    uint admitted;
    uint edgesAfter; // in the cache
    layout(offset = 256) uint planes[];
} found;

#define ADDRESS(i) found.planes[i]
#define DEGREE(i) found.planes[plane + (i)]
#define FIRST_POSITION(word) found.planes[2 * plane + (word)]
