// Package pipeline chains ops into one queue submission, and streams host data of any size through a chain.
package pipeline

import "fmt"

// named says which call an error came from. It keeps nil.
func named(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("pipeline.%s: %w", call, err)
}

// A Source fills dst with whole items of a stack, from index first on.
type Source func(dst []float32, first int) error
