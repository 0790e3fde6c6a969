// Shares a row's samples among a team of TEAM neighbouring threads, which divide its channels between them.
// Each sample is worked out by one thread and reaches the others through shared memory. A team of one
// needs neither that nor barriers.
//
// The including shader declares TEAM, locations, weights and visit.

const uint THREADS = 128;
const uint STAGED = 2 * TEAM;                                     // samples of a row between barriers
const uint SLOTS = TEAM == 1 ? 1 : THREADS / TEAM * (STAGED + 1); // padded, to put teams in different banks

layout(local_size_x = THREADS) in;

shared uvec4 stagedCorners[SLOTS];
shared Real4 stagedFactors[SLOTS];

void prepare(uint row, uint s, uint origin, out uvec4 corners, out Real4 factors) {
    uint at = row * rowSamples + firstSample + s;
    Sample one = sampleAt(locations[at], firstSample + s, origin);
    corners = one.corners;
    factors = weights[at] * bilinear(one.fraction);
}

// Calls visit(corners, factors) for each sample of the pass, in the threads that have channels.
// The whole group must call it.
void visitSamples(uint row, bool hasChannels) {
    uint origin = originOf(row);
    if (TEAM == 1) {
        if (row >= rows) return;
        for (uint s = 0; s < samples; s++) {
            uvec4 corners;
            Real4 factors;
            prepare(row, s, origin, corners, factors);
            visit(corners, factors);
        }
        return;
    }

    uint member = gl_LocalInvocationID.x % TEAM;
    uint slot = gl_LocalInvocationID.x / TEAM * (STAGED + 1);
    for (uint first = 0; first < samples; first += STAGED) {
        uint count = row < rows ? min(STAGED, samples - first) : 0;
        if (first > 0) barrier();
        for (uint s = member; s < count; s += TEAM) {
            prepare(row, first + s, origin, stagedCorners[slot + s], stagedFactors[slot + s]);
        }
        barrier();
        for (uint s = 0; hasChannels && s < count; s++) visit(stagedCorners[slot + s], stagedFactors[slot + s]);
    }
}
