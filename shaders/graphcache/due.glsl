// What a replace works out about admission, at binding 3: planes of `duePlane` words, with an entry for each
// missing key and one past the end.
//
//   0  the degree of a due key and 0 for any other, and then their prefix sums
//   1  the address of a due key's first fetched edge, or NOWHERE
//   2  the offsets in the cache that the due keys are given, or all NOWHERE

const uint NOWHERE = ~0u;

layout(binding = 3) buffer Due { uint due[]; };

#define DUE_SUM(miss) due[miss]
#define DUE_SOURCE(miss) due[duePlane + (miss)]
#define DUE_PLACE(miss) due[2 * duePlane + (miss)]
