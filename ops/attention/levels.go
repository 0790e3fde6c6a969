package attention

import (
	"fmt"
	"math"
)

// Level is one feature map. Its pixel (y, x) is value[b, Start + y·Cols + x].
// Levels may come in any order, leave gaps and overlap.
type Level struct {
	Rows, Cols int
	Start      int
}

// Levels reads the tables that mmcv calls spatial_shapes, which holds (rows, cols) for each level,
// and level_start_index. With nil starts, each level follows the one before.
// [Forward] and [Backward] check that the levels lie within value.
func Levels[T ~int | ~int32 | ~int64](shapes, starts []T) ([]Level, error) {
	if len(shapes)%2 != 0 {
		return nil, fmt.Errorf("attention.Levels: shapes holds %d numbers, want two for each level", len(shapes))
	}
	levels := make([]Level, len(shapes)/2)
	if starts != nil && len(starts) != len(levels) {
		return nil, fmt.Errorf("attention.Levels: %d starts for %d shapes", len(starts), len(levels))
	}
	var start int64
	for i := range levels {
		rows, cols := int64(shapes[2*i]), int64(shapes[2*i+1])
		if starts != nil {
			start = int64(starts[i])
		}
		if err := checkLevel(i, rows, cols, start, math.MaxInt32); err != nil {
			return nil, fmt.Errorf("attention.Levels: %w", err)
		}
		levels[i] = Level{Rows: int(rows), Cols: int(cols), Start: int(start)}
		start += rows * cols
	}
	return levels, nil
}

func checkLevel(index int, rows, cols, start, pixels int64) error {
	switch {
	case min(rows, cols) < 1 || max(rows, cols) > maxSide:
		return fmt.Errorf("level %d has %d rows and %d columns, want 1 to %d of each", index, rows, cols, maxSide)
	case start < 0:
		return fmt.Errorf("level %d starts at pixel %d, want 0 or more", index, start)
	case start > pixels-rows*cols:
		return fmt.Errorf("level %d has %d × %d pixels from pixel %d on, but there are only %d",
			index, rows, cols, start, pixels)
	}
	return nil
}

// meets reports whether any of the level's pixels lie in a window.
func (l Level) meets(window span) bool {
	return l.Start < window.to && window.from < l.Start+l.Rows*l.Cols
}

// shaderLevel is Level in locate.glsl.
type shaderLevel struct{ Cols, Rows, Start int }

func (l Level) within(window span) shaderLevel {
	return shaderLevel{Cols: l.Cols, Rows: l.Rows, Start: l.Start - window.from}
}
