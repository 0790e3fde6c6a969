// Complex arithmetic in the precision that the including shader picks by defining DOUBLE or not.

#extension GL_EXT_control_flow_attributes : require

#ifdef DOUBLE
#define real double
#define complex dvec2
#else
#define real float
#define complex vec2
#endif

#ifdef BY_LANES // lavapipe fuses only what it is told to
complex times(complex a, complex b) { return complex(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
#else
complex times(complex a, complex b) { return complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#endif

complex timesMinusI(complex a) { return complex(a.y, -a.x); }

complex conjugate(complex a) { return complex(a.x, -a.y); }
