// Package hostgraph holds a whole graph in host memory, and replays batches of keys against it through a
// graph cache.
package hostgraph

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/graphcache"
)

// Column is one array, as little-endian bytes.
type Column struct {
	Type arrayfile.Type
	Data []byte
}

// Len returns the number of elements.
func (c Column) Len() int { return len(c.Data) / c.Type.Size() }

// append adds an integer to a column of int32 or int64.
func (c *Column) append(value int64) {
	if c.Type == arrayfile.Int32 {
		c.Data = binary.LittleEndian.AppendUint32(c.Data, uint32(value))
	} else {
		c.Data = binary.LittleEndian.AppendUint64(c.Data, uint64(value))
	}
}

func integers(t arrayfile.Type, values []int64) Column {
	c := Column{t, make([]byte, 0, len(values)*t.Size())}
	for _, value := range values {
		c.append(value)
	}
	return c
}

// Graph is in compressed sparse column form: vertex k owns entries Offsets[k] to Offsets[k+1]-1 of each column.
type Graph struct {
	Offsets    []int64
	OffsetType arrayfile.Type
	Edges      []Column // the neighbours' ids first
	Positions  bool     // whether a slice ends with a column of the edges' positions
	// Warnings are the signs that its files are incomplete.
	Warnings []string
}

// Vertices returns the number of vertices.
func (g Graph) Vertices() int { return len(g.Offsets) - 1 }

func (g Graph) countEdges(keys []int64) (edges int) {
	for _, key := range keys {
		edges += int(g.Offsets[key+1] - g.Offsets[key])
	}
	return edges
}

// slice returns the neighbourhoods of vertices that are known to exist.
func (g Graph) slice(keys []int64) graphcache.Neighbourhoods {
	offsets := make([]int64, len(keys)+1)
	for i, key := range keys {
		offsets[i+1] = offsets[i] + g.Offsets[key+1] - g.Offsets[key]
	}
	total := int(offsets[len(keys)])
	n := graphcache.Neighbourhoods{Offsets: graphcache.Bytes(integers(g.OffsetType, offsets).Data)}
	for _, column := range g.Edges {
		size := int64(column.Type.Size())
		data := make(graphcache.Bytes, 0, total*int(size))
		for _, key := range keys {
			data = append(data, column.Data[g.Offsets[key]*size:g.Offsets[key+1]*size]...)
		}
		n.Edges = append(n.Edges, data)
	}
	if g.Positions {
		positions := Column{g.OffsetType, make([]byte, 0, total*g.OffsetType.Size())}
		for _, key := range keys {
			for position := g.Offsets[key]; position < g.Offsets[key+1]; position++ {
				positions.append(position)
			}
		}
		n.Edges = append(n.Edges, graphcache.Bytes(positions.Data))
	}
	return n
}

// checkKeys checks that the keys are vertices, and that their edges fit in tensors of a given size.
func (g Graph) checkKeys(keys []int64, tensorBytes int) error {
	last := int64(g.Vertices() - 1)
	if g.Edges[0].Type == arrayfile.Int32 {
		last = min(last, math.MaxInt32)
	}
	for i, key := range keys {
		if key < 0 || key > last {
			return fmt.Errorf("key %d is %d, want a vertex from 0 to %d", i, key, last)
		}
	}
	edges := g.countEdges(keys)
	for _, t := range g.sliceTypes() {
		if most := tensorBytes / t.Size(); edges > most {
			return fmt.Errorf("the keys have %d edges, at most %d in one batch on this device: split it", edges, most)
		}
	}
	return nil
}

// sliceTypes lists the types of a slice's edge columns.
func (g Graph) sliceTypes() (types []arrayfile.Type) {
	for _, column := range g.Edges {
		types = append(types, column.Type)
	}
	if g.Positions {
		types = append(types, g.OffsetType)
	}
	return types
}
