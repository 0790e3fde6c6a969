// The arguments that the kernels on a replace's offsets share. They run one thread for each offset.

layout(local_size_x = 128) in;

layout(constant_id = 0) const bool WIDE_OFFSETS = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint misses;
    uint edges; // fetched
    uint plane;
    uint duePlane;
};

layout(binding = 1) readonly buffer Offsets { uint offsets[]; };

uvec2 offsetAt(uint i) { return INTEGER(offsets, WIDE_OFFSETS, i); }
