//go:build cgo

package main

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
)

// A program on borrowed arrays is good for one call, so borrowing pays only where copying takes longer than recording.
const minBorrowedArrayBytes, minBorrowedBytes = 64 << 10, 4 << 20

// borrowable returns the host arrays that kernels can use in place, or nil if there are too few to be worth it.
func (c *opCall) borrowable(d *device) (arrays []*catalog.Array) {
	total := 0
	for i, argument := range c.op.Arguments() {
		array := c.Arrays[argument.Name]
		if array == nil || argument.Table || len(array.Data) < minBorrowedArrayBytes {
			continue
		}
		// A copied output is written after the run, when it can no longer spoil an input.
		mustBeCopied := i < len(c.op.Outputs) && c.overlapsAnother(array)
		if !mustBeCopied && engine.CanBorrow(d.Device, array.Data) {
			arrays = append(arrays, array)
			total += len(array.Data)
		}
	}
	if total < minBorrowedBytes {
		return nil
	}
	return arrays
}

func (c *opCall) overlapsAnother(array *catalog.Array) bool {
	for _, other := range c.Arrays {
		if other != array && overlap(array, other) {
			return true
		}
	}
	return false
}

// runBorrowing runs the call on some host arrays in place, and keeps nothing.
func (c *opCall) runBorrowing(ctx context.Context, d *device, arrays []*catalog.Array) error {
	for _, output := range c.op.Outputs {
		if array := c.Arrays[output.Name]; array != nil {
			adviseHugePages(array.Data)
		}
	}
	for _, array := range arrays {
		tensor, giveBack, err := engine.Borrow(d.Device, array.Data)
		if err != nil {
			continue // a driver may refuse any pages, and those are copied
		}
		defer giveBack()
		array.Device = tensor
	}
	var program *catalog.Program
	err := d.makingRoom(func() (err error) {
		program, err = c.op.Record(ctx, d.Device, c.Call)
		return err
	})
	if err != nil {
		return err
	}
	defer program.Close()
	return program.Run(ctx, c.Call)
}
