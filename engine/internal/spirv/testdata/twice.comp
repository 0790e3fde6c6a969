#version 450
// Declares each of two bindings twice, and has constants that are not 32-bit scalars. It is never run.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const double SCALE = 2.0;

const uvec2 CORNER = gl_WorkGroupSize.xy - 1;

layout(binding = 0) restrict writeonly buffer Dst { float dst[]; };
layout(binding = 0) readonly buffer DstWords { uint dstWords[]; };
layout(binding = 1) readonly buffer Src { float src[]; };
layout(binding = 1) readonly buffer SrcWords { uint srcWords[]; };

void main() {
    dst[dstWords[CORNER.x]] = float(SCALE * src[srcWords[CORNER.y]]);
}
