package hostgraph

import (
	"errors"
	"fmt"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// Load reads a graph from its file of offsets and at least one of edges, and checks that they agree.
func Load(offsetsPath string, edgePaths []string) (g Graph, err error) {
	err = withVector(offsetsPath, func(a *arrayfile.Array) (err error) {
		if g.OffsetType = a.Type(); !isIndex(a.Type()) {
			return fmt.Errorf("%s holds %v, want offsets of int32 or int64", offsetsPath, a.Type())
		}
		g.Warnings = a.Warnings()
		g.Offsets, err = arrayfile.Read[int64](a)
		return err
	})
	if err != nil {
		return Graph{}, err
	}
	if err := checkOffsets(g.Offsets); err != nil {
		return Graph{}, fmt.Errorf("%s: %w", offsetsPath, err)
	}
	for i, path := range edgePaths {
		err := withVector(path, func(a *arrayfile.Array) error {
			switch edges := g.Offsets[g.Vertices()]; {
			case i == 0 && !isIndex(a.Type()):
				return fmt.Errorf("%s holds %v, but the first edge array is the neighbours' ids: want int32 or int64", path, a.Type())
			case a.Type().IsComplex():
				return fmt.Errorf("%s holds %v, want bool, integers or floats", path, a.Type())
			case int64(a.Len()) != edges:
				return fmt.Errorf("%s has %d edges, but %s ends at %d", path, a.Len(), offsetsPath, edges)
			}
			data, err := arrayfile.ReadRaw(a)
			g.Edges, g.Warnings = append(g.Edges, Column{a.Type(), data}), append(g.Warnings, a.Warnings()...)
			return err
		})
		if err != nil {
			return Graph{}, err
		}
	}
	return g, nil
}

// loadKeys reads one batch of keys, of any integer type.
func loadKeys(path string) (keys []int64, err error) {
	err = withVector(path, func(a *arrayfile.Array) (err error) {
		if a.Len() > 0 && !a.Type().IsInteger() { // NumPy gives an empty list the type float64
			return fmt.Errorf("%s holds %v, want integer keys", path, a.Type())
		}
		if err := a.CheckComplete(); err != nil { // the fill value would pass for a vertex
			return err
		}
		keys, err = arrayfile.Read[int64](a)
		return err
	})
	return keys, err
}

func isIndex(t arrayfile.Type) bool { return t == arrayfile.Int32 || t == arrayfile.Int64 }

func withVector(path string, use func(*arrayfile.Array) error) error {
	a, err := arrayfile.Open(path)
	if err != nil {
		return err
	}
	defer a.Close()
	if len(a.Shape()) != 1 {
		return fmt.Errorf("%s has shape %s, want one dimension", path, arrayfile.FormatShape(a.Shape()))
	}
	return use(a)
}

func checkOffsets(offsets []int64) error {
	if len(offsets) == 0 {
		return errors.New("no offsets, want one more than there are vertices")
	}
	if offsets[0] != 0 {
		return fmt.Errorf("offset 0 is %d, want 0", offsets[0])
	}
	for i, offset := range offsets[1:] {
		if offset < offsets[i] {
			return fmt.Errorf("offset %d is %d, below the %d before it", i+1, offset, offsets[i])
		}
	}
	return nil
}
