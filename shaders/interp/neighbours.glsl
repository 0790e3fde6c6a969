// Reads a point's neighbours from indices and weights, both (clouds, 3, pointCount).

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };

// A bad index, which check.comp reports, is kept in bounds.
void readNeighbours(uint point, out uvec3 centre, out vec3 weight) {
    uvec3 at = (threadCloud() * 3 + uvec3(0, 1, 2)) * pointCount + point;
    centre = min(uvec3(indices[at.x], indices[at.y], indices[at.z]), centreCount - 1);
    weight = vec3(weights[at.x], weights[at.y], weights[at.z]);
}
