#version 450
// Multiplies each row of a sinogram by its own weight.
//
// rows: (angles, bins), changed in place. weights: (angles). One thread for each element, x along the bins.

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup; // set by the engine, which may then split the dispatch
    uint bins;
};

layout(binding = 0) buffer Rows { float rows[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };

void main() {
    uvec3 thread = firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID;
    if (thread.x < bins) {
        rows[thread.y * bins + thread.x] *= weights[thread.y];
    }
}
