#version 450
// Writes out its push constants, a uniform buffer and a value passed through shared memory. One thread.
// Its bindings are sparse, and it cannot be split.

layout(local_size_x = 1) in;
layout(constant_id = 0) const int SHARED_FLOATS = 4;
layout(constant_id = 2) const bool NEGATE = false;

layout(push_constant) uniform Params {
    int offset;
    vec3 direction;
    bool on;
    mat2 turn;
    float weights[2];
};

layout(binding = 3) writeonly buffer Dst { float dst[12]; };
layout(binding = 7) uniform Settings { vec4 tint; };

shared float relay[SHARED_FLOATS * 2];

void main() {
    relay[SHARED_FLOATS] = NEGATE ? -tint.w : tint.w;
    dst = float[](offset, direction.x, direction.y, direction.z, float(on),
                  turn[0][0], turn[0][1], turn[1][0], turn[1][1], weights[0], weights[1], relay[SHARED_FLOATS]);
}
