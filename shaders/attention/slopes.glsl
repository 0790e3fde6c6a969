// For each sample of one pass, the product of the output's gradient with the sampled vector, and that
// product's slopes along the location. sample_gradients.glsl takes it from there.
//
// value: (batch, pixels, heads, units). gradOutput: (rows, units). locations: (rows, rowSamples).
// slopes: (rows, rowSamples) of (along u, along v, product, above zero if the sample is live).
// A thread along x for each sample works out its corners. A team of neighbouring threads then takes its
// members' samples in turn, dividing the channels so that loads are contiguous.

#include "pass.glsl"
#include "value.glsl"

layout(constant_id = 3) const uint TEAM = 1;
// The units that this dispatch covers, where a head has too many for one thread's loop.
layout(constant_id = 4) const uint FROM_UNIT = 0;
layout(constant_id = 5) const uint TO_UNIT = 1;

const uint THREADS = 128;
const uint SLOTS = TEAM == 1 ? 1 : THREADS;

layout(local_size_x = THREADS) in;

layout(binding = 1) readonly buffer GradOutput { StoredUnit gradOutput[]; };
layout(binding = 2) readonly buffer Locations { Real2 locations[]; };
layout(binding = 3) buffer Slopes { Quad slopes[]; };

shared uvec4 stagedCorners[SLOTS];
shared uint stagedRows[SLOTS];
shared Real4 stagedProducts[SLOTS * TEAM];

// Returns one team member's share of the products of a row's gradient with the value at four corners.
Real4 productsOf(uint row, uvec4 corners, uint member) {
    bvec4 absent = equal(corners, uvec4(ABSENT));
    if (all(absent)) return Real4(0.0);
    // Reading something for an absent corner lets the four loads go out together.
    corners = mix(corners, uvec4(0), absent);

    if (CPU) {
        uint words = firstWord(gradOutput[row * units]) | firstWord(gradOutput[row * units + units / 2]);
        row += zeroAfter(words, units) + prefetchValue(corners, units);
    }

    Real4 products = Real4(0.0);
    for (uint unit = FROM_UNIT + member * RUN; unit < min(TO_UNIT, units); unit += TEAM * RUN) {
        Unit gradient[RUN];
        [[unroll]] for (uint i = 0; i < RUN; i++) gradient[i] = loaded(gradOutput[row * units + unit + i]);
        [[unroll]] for (int c = 0; c < 4; c++) {
            readValue(corners[c] + unit, RUN);
            [[unroll]] for (uint i = 0; i < RUN; i++) products[c] += dot(gradient[i], run[i]);
        }
    }
    return mix(products, Real4(0.0), absent);
}

Real4 teamProductsOf(uint row, uvec4 corners) {
    if (TEAM == 1) return productsOf(row, corners, 0);

    uint self = gl_LocalInvocationID.x, member = self % TEAM, leader = self - member;
    stagedCorners[self] = corners;
    stagedRows[self] = row;
    barrier();
    for (uint i = 0; i < TEAM; i++) {
        // Rotated by the member, so that neither these stores nor the loads below meet in a bank.
        uint slot = i * THREADS + leader + (member + i) % TEAM;
        stagedProducts[slot] = productsOf(stagedRows[leader + i], stagedCorners[leader + i], member);
    }
    barrier();
    Real4 products = Real4(0.0);
    for (uint i = 0; i < TEAM; i++) products += stagedProducts[member * THREADS + leader + (member + i) % TEAM];
    return products;
}

void main() {
    // A CPU goes through ABREAST rows side by side, which then wait for memory together.
    const uint ABREAST = CPU ? 8 : 1;
    uint step = THREAD_ID.x / ABREAST, block = step / samples, s = firstSample + step - block * samples;
    uint row = CPU ? headByHead(block * ABREAST + THREAD_ID.x % ABREAST) : block;
    uint at = row * rowSamples + s;
    Sample one = Sample(uvec4(ABSENT), Real2(0.0), Real2(0.0));
    if (row < rows) one = sampleAt(locations[at], s, originOf(row));

    Real4 products = teamProductsOf(row, one.corners);

    if (row >= rows) return;
    Real4 result = slopesOf(one, products);
    if (accumulate != 0) result += realsOf(slopes[at]);
    slopes[at] = quadOf(result);
}
