package reference

import "slices"

// GraphCache models which vertices a graph cache holds, with maps. Set its first three fields.
type GraphCache struct {
	Capacity, Threshold, MaxKeys int

	Queries, Misses, Uncounted int
	Edges, Refusals, Refused   int
	Counts                     map[int64]int
	Stored                     map[int64]bool
}

// GraphQuery is the outcome of GraphCache.Query.
type GraphQuery struct {
	Index        []uint32
	Missing, Due []int64
}

// Query counts the keys that are not stored.
func (c *GraphCache) Query(keys []int64) (q GraphQuery) {
	if c.Counts == nil {
		c.Counts, c.Stored = map[int64]int{}, map[int64]bool{}
	}
	full := len(c.Counts) >= c.MaxKeys
	var missed []uint32
	for i, key := range keys {
		if c.Stored[key] {
			q.Index = append(q.Index, uint32(i))
			continue
		}
		missed = append(missed, uint32(i))
		if full && c.Counts[key] == 0 {
			c.Uncounted++
		} else if c.Counts[key]++; c.Counts[key] == c.Threshold {
			q.Due = append(q.Due, key)
		}
	}
	for _, i := range slices.Backward(missed) {
		q.Index, q.Missing = append(q.Index, i), append(q.Missing, keys[i])
	}
	c.Queries += len(keys)
	c.Misses += len(missed)
	return q
}

// Replace stores all of a query's due keys, or none.
func (c *GraphCache) Replace(q GraphQuery, degree func(key int64) int) {
	edges := 0
	for _, key := range q.Due {
		edges += degree(key)
	}
	if c.Edges+edges > c.Capacity {
		c.Refusals++
		c.Refused += len(q.Due)
		return
	}
	c.Edges += edges
	for _, key := range q.Due {
		c.Stored[key] = true
	}
}
