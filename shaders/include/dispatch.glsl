// For kernels whose push constants open with `uvec3 firstGroup`. The engine may split their dispatches,
// and these give a group's and a thread's place in the whole grid.

#define GROUP_ID (firstGroup + gl_WorkGroupID)
#define THREAD_ID (firstGroup * gl_WorkGroupSize + gl_GlobalInvocationID)
