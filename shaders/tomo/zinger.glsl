// The test for a zinger, on line integrals, where brighter is lower. It needs a buffer `samples` of sinograms, and
// the integer `bins`. See tomo.RemoveZingers for the rule.

const int NOISE_SPAN = 24;    // bins over which the noise is measured
const float NOISE_FACTOR = 4; // about 6.4 standard deviations

// threeAt returns a sample with its two neighbours, from the row that starts at an index. The ends are mirrored.
vec3 threeAt(int row, int bin) {
    int last = bins - 1;
    return vec3(samples[row + min(abs(bin - 1), last)], samples[row + bin], samples[row + abs(last - abs(last - bin - 1))]);
}

float middleOf(vec3 v) {
    return max(min(v.x, v.y), min(max(v.x, v.y), v.z));
}

// secondBrightest of the neighbours in the projections before and after. The brightest may be a zinger too.
float secondBrightest(vec3 before, vec3 after) {
    float leastBefore = min(before.x, min(before.y, before.z)), leastAfter = min(after.x, min(after.y, after.z));
    return min(max(leastBefore, leastAfter), min(middleOf(before), middleOf(after)));
}

// confirm takes a sample that is more than margin below a level, and the starts of its row and the two beside it.
// It lowers the level to the row's median, and reports whether the sample still stands out, from the noise as well.
// Few samples get here, and the loads are in a loop so that the others skip them on every driver.
bool confirm(bool suspect, float value, inout float level, float margin, ivec3 rows, int bin) {
    int span = min(NOISE_SPAN, bins - 1), first = clamp(bin - span / 2, 0, bins - 1 - span);
    vec4 least = vec4(3e38); // of seven in the row, in order
    float noise = 0.0, lastChange = 0.0;
    for (int i = 0; i < (suspect ? NOISE_SPAN + 1 : 0); i++) {
        int other = first + min(i, span);
        float change = samples[rows.z + other] - samples[rows.x + other];
        noise += i > 0 ? abs(change - lastChange) : 0.0;
        lastChange = change;
        if (i < 7) {
            int last = bins - 1, near = min(abs(last - abs(last - abs(bin + i - 3))), last);
            least = min(least, max(vec4(-3e38, least.xyz), samples[rows.y + near]));
        }
    }
    level = min(level, least.w);
    return suspect && level - value > max(margin, NOISE_FACTOR * noise / float(max(span, 1)));
}
