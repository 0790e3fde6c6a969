// How a pass reaches its buffers, with an address for each thread. lane_access.glsl is the other way.

const bool WHOLE_STORES = false;

// Lavapipe spends one gather or scatter on each component of a vector, whatever its size.
#ifdef PACKED
#define Stored uint64_t
#define unpacked(v) uintBitsToFloat(unpackUint2x32(v))
#define packed(v) packUint2x32(floatBitsToUint(v))
#else
#define Stored complex
#define unpacked(v) (v)
#define packed(v) (v)
#endif

layout(binding = 0) readonly buffer Src { Stored src[]; };
layout(binding = 0) readonly buffer SrcReals { real srcReals[]; };
layout(binding = 1) writeonly buffer Dst { Stored dst[]; };
layout(binding = 1) writeonly buffer DstReals { real dstReals[]; };
layout(binding = 2) readonly buffer Roots { complex roots[]; };
layout(binding = 3) readonly buffer Factors { complex factors[]; };
layout(binding = 3) readonly buffer RealFactors { real realFactors[]; };
layout(binding = 3) readonly buffer Order { uint order[]; };

#define srcAt(i) unpacked(src[i])
#define srcRealAt(i) srcReals[i]
#define rootAt(i) roots[i]
#define factorAt(i) factors[i]
#define realFactorAt(i) realFactors[i]
#define orderAt(i) order[i]
#define setLoneDst(i, value) dst[i] = packed(value)
#define setDst(i, value) dst[i] = packed(value)
#define setDstReal(i, value) dstReals[i] = value
