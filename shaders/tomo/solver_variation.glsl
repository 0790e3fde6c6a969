// What the kernels of total variation share. One thread for each voxel of a band of rows: x runs over a row's pixels
// and their depth, and y over rows.
//
// A volume is (rows, width, depth). The dual of its gradient is (rows, AXES, width, depth), with the axes in the order
// x, y and, for a cone beam, z. A difference is to the next voxel, and 0 at the last.

#extension GL_EXT_control_flow_attributes : require
#include "solver.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(constant_id = 0) const int AXES = 2;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int width;
    int rows;
    int depth;
    bool hasNeighbour; // the input has a further row, on the side that the kernel needs
    float stepSize;
    float weight;      // in the data's own units; 0 takes roughWeight times the problem's roughness
    float roughWeight;
};
