// What the kernels for lost projections share.

// SKIPPED marks an index in a table of angles.
const uint SKIPPED = 0x80000000u;

// LONGEST_WALK bounds a search along the angles, so that two of them stay within a driver's limit on loops.
const int LONGEST_WALK = 16384;
