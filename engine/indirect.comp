#version 450
// Turns a count of threads into the arguments of vkCmdDispatchIndirect, for each piece of a split dispatch.
//
// count: the threads along 1 to 3 axes. commands: three words for each piece, with x the fastest.
// One thread for each piece.

layout(local_size_x = 8) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint axes;
    uvec3 most;      // threads
    uvec3 groupSize;
    uvec3 piece;     // the most groups in one
    uvec3 pieces;
};

layout(binding = 0) writeonly buffer Commands { uint commands[]; };
layout(binding = 1) readonly buffer Count { uint count[]; };

uint threadsAlong(uint axis) { return axis < axes ? count[min(axis, axes - 1)] : 1; }

void main() {
    uint i = firstGroup.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    uvec3 place = uvec3(i % pieces.x, i / pieces.x % pieces.y, i / pieces.x / pieces.y);
    if (place.z < pieces.z) {
        uvec3 threads = min(uvec3(threadsAlong(0), threadsAlong(1), threadsAlong(2)), most);
        uvec3 groups = (threads + groupSize - 1) / groupSize;
        uvec3 own = min(groups - min(groups, place * piece), piece);
        commands[3 * i] = own.x;
        commands[3 * i + 1] = own.y;
        commands[3 * i + 2] = own.z;
    }
}
