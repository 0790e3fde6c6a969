package graphcache

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
)

// Neighbourhoods are the edges of some vertices: the i-th owns entries Offsets[i] to Offsets[i+1]-1 of each
// array in Edges. The zero value stands for no vertices.
type Neighbourhoods struct {
	// Offsets has one entry more than there are vertices. It starts at 0, never falls, and ends at the length
	// of the edge arrays.
	Offsets Array
	// Edges has an array for each of [Options.Edges], and with [Options.EdgePositions] one more.
	Edges []Array
}

// Result is the [Neighbourhoods] of a query's keys, in query order, on the device. Each field is an
// *engine.Tensor of its type, such as *engine.Tensor[int32], ready for the next op. The caller closes it.
type Result struct {
	Offsets engine.AnyTensor
	Edges   []engine.AnyTensor

	layout layout
}

// Download returns the result in new slices, such as []int32.
func (r *Result) Download(ctx context.Context) (Neighbourhoods, error) {
	offsets, err := r.layout.offsets.download(ctx, r.Offsets)
	n := Neighbourhoods{offsets, make([]Array, len(r.layout.edges))}
	for i := 0; i < len(n.Edges) && err == nil; i++ {
		n.Edges[i], err = r.layout.edges[i].download(ctx, r.Edges[i])
	}
	if err != nil {
		return Neighbourhoods{}, wrap("Download", err)
	}
	return n, nil
}

// Close frees the tensors. To keep one, set its field to nil first. Close does nothing to a nil or closed result.
func (r *Result) Close() {
	if r == nil {
		return
	}
	for _, t := range append([]engine.AnyTensor{r.Offsets}, r.Edges...) {
		if t != nil {
			t.Close()
		}
	}
}

// checkFetched checks all that can be checked without reading the offsets.
func (l layout) checkFetched(fetched Neighbourhoods, misses int) (offsets argument, edges []argument, err error) {
	if misses == 0 && fetched.Offsets == nil && fetched.Edges == nil {
		fetched = Neighbourhoods{make(Bytes, l.offsets.size()), make([]Array, len(l.edges))}
	}
	if offsets, err = check("Offsets", fetched.Offsets, l.offsets); err != nil {
		return offsets, nil, err
	}
	if offsets.n != misses+1 {
		return offsets, nil, fmt.Errorf("%d offsets, want %d for %d missing keys", offsets.n, misses+1, misses)
	}
	if len(fetched.Edges) != len(l.edges) {
		return offsets, nil, fmt.Errorf("%d edge arrays, want %d", len(fetched.Edges), len(l.edges))
	}
	edges = make([]argument, len(l.edges))
	for i, e := range l.edges {
		if edges[i], err = check(fmt.Sprintf("Edges[%d]", i), fetched.Edges[i], e); err != nil {
			return offsets, nil, err
		}
		if edges[i].n != edges[0].n {
			return offsets, nil, fmt.Errorf("edge array %d has %d elements, but the first has %d", i, edges[i].n, edges[0].n)
		}
	}
	return offsets, edges, nil
}
