// What phase_pack.comp and phase_unpack.comp share.

const int THREADS = 64, RUN = 8;
layout(local_size_x = THREADS) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
    int width;
    int firstRow;
    int rowStride;
    int lead; // floats before the first row, which let a binding start on its alignment
};

int firstPoint() {
    return int(GROUP_ID.x) * THREADS * RUN + int(gl_LocalInvocationIndex);
}

int lineStart() {
    return ((firstRow + int(GROUP_ID.z)) * ((angles + 1) / 2) + int(GROUP_ID.y)) * width;
}

int rowStart() {
    return lead + int(GROUP_ID.z) * rowStride + 2 * int(GROUP_ID.y) * bins;
}

bool hasSecond() {
    return 2 * int(GROUP_ID.y) + 1 < angles;
}
