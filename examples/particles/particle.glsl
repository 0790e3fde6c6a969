// A particle is also a vertex of 32 bytes, with its position at byte 0 and its colour at byte 16.

struct Particle {
    vec2 position;
    vec2 velocity;
    vec3 colour;
    float life; // the seconds that are left
};

layout(local_size_x = 64) in;

#define INDEX (firstGroup.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x)
