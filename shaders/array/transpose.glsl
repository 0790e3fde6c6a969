// The arguments of both transposes. A block of `size` elements is moved in each matrix of a batch.
// Element (x, y) of matrix z lies at start + dot(stride, (x, y, z)) on each side.

#include "../include/dispatch.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint srcStart;
    uvec3 srcStride;
    uint dstStart;
    uvec3 dstStride;
    uvec2 size;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };

uint place(uint start, uvec3 stride, uvec2 at) {
    return start + stride.x * at.x + stride.y * at.y + stride.z * GROUP_ID.z;
}
