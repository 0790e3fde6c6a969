// Hands one stage's outputs to the next stage's threads, through shared memory.
//
// Real and imaginary parts lie in planes of their own. With one plane they take turns in it, which halves the
// memory, so that a GPU holds twice the threads, or a group twice the points.

shared real tile[STAGES > 1 ? PLANES * COLUMNS * PITCH : 1];

uint skewed(uint p) { return SKEW == 0 ? p : p + p / max(SKEW, 1); }

// Returns where a part of point first + offset lies. Where no carry joins the two they are skewed apart, so that
// a constant offset goes into the instruction, and takes no register.
uint tileIndex(uint part, uint first, uint offset) {
    bool apart = (BLOCK & BLOCK - 1) == 0 || offset % max(SKEW, 1) == 0;
    uint p = apart ? skewed(first) + skewed(offset) : skewed(first + offset);
    return (part % PLANES * COLUMNS + place.column) * PITCH + p;
}

void writePart(uint part, uint radix, uint span) {
    [[unroll]] for (uint round = 0; round < rounds(radix); round++) {
        uint b = butterflyIndex(radix, round), first = b / span * radix * span + b % span;
        if (hasButterfly(radix, round)) {
            [[unroll]] for (uint k = 0; k < radix; k++) {
                tile[tileIndex(part, first, k * span)] = y[round * radix + k][part];
            }
        }
    }
}

void readPart(uint part, uint radix) {
    [[unroll]] for (uint round = 0; round < rounds(radix); round++) {
        uint b = butterflyIndex(radix, round);
        [[unroll]] for (uint t = 0; t < radix; t++) {
            x[round * radix + t][part] = tile[tileIndex(part, b, t * (BLOCK / radix))];
        }
    }
}

// Sets x for a step from y of the step before, whose span is given.
void exchange(uint step, uint span) {
    uint from = radixOf(step - 1), to = radixOf(step);
    Place writer = place;
    if (step == STEPS - 1 && STORE_ALONG != LOAD_ALONG) {
        takePlace(STORE_ALONG);
    }
    Place reader = place;

    if (step > 1) {
        barrier();
    }
    place = writer;
    writePart(0, from, span);
    if (PLANES == 1) {
        barrier();
        place = reader;
        readPart(0, to);
        barrier();
        place = writer;
    }
    writePart(1, from, span);
    barrier();
    place = reader;
    if (PLANES == 2) {
        readPart(0, to);
    }
    readPart(1, to);
}
