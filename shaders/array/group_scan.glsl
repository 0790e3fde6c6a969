// A prefix sum over the threads of a group, with no subgroup operations.

const uint GROUP = 128;
layout(local_size_x = GROUP) in;

const uint RAKES = 16, RAKE = GROUP / RAKES;
shared uint raked[RAKES][RAKE + 1]; // padded against bank conflicts; the last column holds each row's sum

// Returns the sum of the values of all earlier threads. The whole group must call it, and only once.
uint sumBefore(uint value) {
    uint thread = gl_LocalInvocationIndex, row = thread / RAKE;
    raked[row][thread % RAKE] = value;
    barrier();
    if (thread < RAKES) {
        uint sum = 0;
        for (uint i = 0; i < RAKE; i++) {
            uint next = raked[thread][i];
            raked[thread][i] = sum;
            sum += next;
        }
        raked[thread][RAKE] = sum;
    }
    barrier();
    uint sum = raked[row][thread % RAKE];
    for (uint i = 0; i < row; i++) {
        sum += raked[i][RAKE];
    }
    return sum;
}
