#version 450
// Copies the scene to a plane for each colour, with black to its right and below it.
//
// planes: (3, size.y, size.x). One thread for each place in a plane.

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Params { ivec2 size; };
layout(binding = 0) writeonly buffer Planes { float planes[]; };
layout(binding = 1) uniform sampler2D scene; // with ZeroEdge

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(at, size))) {
        vec3 light = textureLod(scene, (at + 0.5) / textureSize(scene, 0), 0).rgb;
        for (int colour = 0; colour < 3; colour++) {
            // One NaN would spread over the whole image. This test of the bits drops infinite and negative light too.
            bool sound = floatBitsToUint(light[colour]) < 0x7f800000u;
            planes[(colour * size.y + at.y) * size.x + at.x] = sound ? light[colour] : 0;
        }
    }
}
