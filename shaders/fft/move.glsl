// Copies a strided matrix of real or complex numbers, and may multiply each on its way. Transforms that are too
// large for one binding are put together from this and smaller transforms.
//
// Element (row, column) of a buffer is at offset + row * strides.x + column * strides.y, modulo 2^32, so a
// stride may be negative. One thread for each element, with neighbouring threads along a row.

#include "../include/dispatch.glsl"
#include "complex.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool REAL_SOURCE = false;
layout(constant_id = 1) const bool REAL_SINK = false;
layout(constant_id = 2) const uint MULTIPLIER = 0;
layout(constant_id = 3) const bool SPLIT_ROOTS = false;

const uint BY_TABLE = 1;   // the element's own entry of `roots`
const uint BY_TWIDDLE = 2; // root (row * column) of the whole matrix

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uvec2 srcStrides;
    uvec2 dstStrides;
    uvec2 tableStrides;
    uvec2 corner; // of this tile in the whole matrix
    uint columns;
    uint srcOffset;
    uint dstOffset;
    uint tableOffset;
    real srcSign; // -1 conjugates before the multiplication
    real dstSign; // and after it
    real dstScale;
};

layout(binding = 0) readonly buffer Src { complex src[]; };
layout(binding = 0) readonly buffer SrcReals { real srcReals[]; };
layout(binding = 1) writeonly buffer Dst { complex dst[]; };
layout(binding = 1) writeonly buffer DstReals { real dstReals[]; };
layout(binding = 2) readonly buffer Roots { complex roots[]; };

#define rootAt(i) roots[i]
#include "roots.glsl"

uint indexOf(uvec2 element, uint offset, uvec2 strides) { return offset + element.x * strides.x + element.y * strides.y; }

void main() {
    uint id = THREAD_ID.x;
    if (id >= count) {
        return;
    }
    uvec2 element = uvec2(id / columns, id % columns);
    uint from = indexOf(element, srcOffset, srcStrides), to = indexOf(element, dstOffset, dstStrides);
    complex value = REAL_SOURCE ? complex(srcReals[from], 0) : src[from] * complex(1, srcSign);
    if (MULTIPLIER == BY_TABLE) {
        value = times(value, roots[indexOf(element, tableOffset, tableStrides)]);
    } else if (MULTIPLIER == BY_TWIDDLE) {
        value = times(value, rootOfUnity((corner.x + element.x) * (corner.y + element.y)));
    }
    if (REAL_SINK) {
        dstReals[to] = value.x * dstScale;
    } else {
        dst[to] = value * complex(dstScale, dstScale * dstSign);
    }
}
