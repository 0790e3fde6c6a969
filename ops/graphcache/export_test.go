package graphcache

// CollidingKeys returns n keys, from first on in steps of step, whose hashes share their top bits.
// They start their probes at one slot in any table of up to 4,096.
func (c *Cache) CollidingKeys(n int, first, step int64) (keys []int64) {
	scramble := func(x uint32) uint32 {
		x = (x ^ x>>16) * 0x85ebca6b
		x = (x ^ x>>13) * 0xc2b2ae35
		return x ^ x>>16
	}
	for key := first; len(keys) < n; key += step {
		// The last slot, so that the probes also wrap.
		if hash := scramble((uint32(key) + 1) ^ scramble((uint32(key>>32)+1)^c.table.seed)); hash>>20 == 0xfff {
			keys = append(keys, key)
		}
	}
	return keys
}

// SetSeed makes a new cache's hash repeatable.
func (c *Cache) SetSeed(seed uint32) { c.table.seed = seed }
