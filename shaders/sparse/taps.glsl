// Reads an item's taps. See form.glsl for the layout.

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) readonly buffer Weights { Real weights[]; };

uint tapAt(uint item, uint tap) {
    return threadCloud() * TAPS * itemCount + (TAPS_LAST ? item * TAPS + tap : tap * itemCount + item);
}

// A bad index, which bounds_find.comp reports, is kept in bounds.
uint sourceOf(uint item, uint tap) { return min(indices[tapAt(item, tap)], sourceCount - 1); }

Real weightOf(uint item, uint tap) { return WEIGHTED ? weights[tapAt(item, tap)] : 1.0; }
