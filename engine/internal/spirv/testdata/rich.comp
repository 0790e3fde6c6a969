#version 450
// Declares one of everything that reflection reads. It is never run.

layout(local_size_x_id = 0, local_size_x = 8, local_size_y = 2) in;
layout(constant_id = 1) const int DEPTH = 3;
layout(constant_id = 4) const bool WIDE = false;

layout(push_constant) uniform Params {
    uint count;
    vec2 centre;
};

layout(binding = 5) writeonly buffer Dst { vec4 dst[]; };
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 0) readonly buffer SrcWords { uint srcWords[]; };
layout(binding = 1) buffer Counters { int total; int counts[]; } counters;
layout(binding = 2) uniform Settings { vec4 tints[3]; };

shared vec4 tile[gl_WorkGroupSize.x * DEPTH + (WIDE ? 100 : DEPTH % 2)];
shared float edge[(DEPTH << 2) / 3 - 1];

float twice(float x) { return 2.0 * x; }

void main() {
    tile[count] = tints[1] * twice(src[srcWords[0]]) * edge[gl_NumWorkGroups.x];
    dst[counters.total] = tile[0] + centre.xyxy;
}
