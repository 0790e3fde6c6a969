// Reads a pixel from the planes that unpack.comp lays out. `size` is a plane's.

layout(binding = 1) readonly buffer Planes { float planes[]; };

vec3 lightAt(ivec2 at) {
    int i = at.y * size.x + at.x, plane = size.x * size.y;
    return max(vec3(planes[i], planes[i + plane], planes[i + 2 * plane]), 0); // rounding leaves some just below
}
