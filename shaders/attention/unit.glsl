// A unit is the channels that one load or store moves: four where WIDE is defined, and otherwise one.

#ifdef WIDE
#define Unit vec4
#else
#define Unit float
#endif
