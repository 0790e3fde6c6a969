// What the kernels that look for stripes share.

// A column's habits are a vec4 of these, over the angles that were looked at.
#define LEVEL x     // its mean
#define ROUGHNESS y // its second difference from angle to angle
#define STRAYING z  // how much its difference from its two neighbours' mean varies
#define GAP w       // the difference between those neighbours

// A column's verdict is a vec2 of these.
#define IS_BAD x // 1 or 0
#define JUMP y   // in the level from it to the next column, less the slope, if that is a stripe's edge; otherwise 0

// The words of tomo.CountFlaws.
#define TALLY uint zingers, rowsSeen, badColumns, lastBadColumn, stripes, lastStripe;
