#version 450
#extension GL_GOOGLE_include_directive : require
// Moves the slots of an old shard that belong to one shard of a larger table. One thread for each old slot.

#include "common.glsl"
#include "table.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint oldSlots;
    Shard shard;
};

layout(binding = 0) readonly buffer Old { uint old[]; };

void main() {
    uint from = THREAD_ID.x * SLOT_WORDS;
    if (THREAD_ID.x >= oldSlots || old[from] == 0) {
        return;
    }
    uvec2 tag = uvec2(old[from], WIDE_KEYS ? old[from + 1] : 1);
    uint home = homeOf(shard, tag);
    bool added;
    uint slot = home > shard.mask ? NO_SLOT : probe(shard, tag, home, true, added);
    for (uint word = STATE; slot != NO_SLOT && word < SLOT_WORDS; word++) {
        table[slot + word] = old[from + word];
    }
}
