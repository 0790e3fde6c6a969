package main

// #include "entry.h"
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// buffer is device memory that the caller owns.
type buffer struct {
	device *device
	bytes  *engine.Tensor[byte]
}

func (*buffer) kind() string { return "scoria_buffer" }

func (b *buffer) close() {
	b.device.forget(b)
	b.bytes.Close()
}

// part returns a view of some of the buffer.
func (b *buffer) part(offset, size int) (*engine.Tensor[byte], error) {
	if offset < 0 || size < 0 || size > b.bytes.Len()-offset {
		return nil, fmt.Errorf("%d bytes at offset %d are outside the buffer, which has %d", size, offset, b.bytes.Len())
	}
	return b.bytes.Slice(offset, offset+size), nil
}

//export goBufferCreate
func goBufferCreate(id C.scoria_device, dst *C.scoria_buffer, size C.int64_t) C.scoria_status {
	return create(dst, id, func(_ context.Context, d *device) (object, error) {
		b := &buffer{device: d}
		return b, d.makingRoom(func() (err error) {
			b.bytes, err = engine.Alloc[byte](d.Device, int(size))
			return err
		})
	})
}

// transfer moves the caller's data to or from a part of a buffer.
func transfer(id C.scoria_buffer, data unsafe.Pointer, offset, size C.int64_t,
	move func(*engine.Tensor[byte], context.Context, []byte) error,
) C.scoria_status {
	return with(id, func(ctx context.Context, b *buffer) error {
		part, err := b.part(int(offset), int(size))
		a := arguments{err}
		host := a.memory("the transfer", data, int(size), 1)
		if a.err != nil {
			return a.err
		}
		return move(part, ctx, host)
	})
}

//export goBufferWrite
func goBufferWrite(id C.scoria_buffer, data unsafe.Pointer, offset, size C.int64_t) C.scoria_status {
	return transfer(id, data, offset, size, (*engine.Tensor[byte]).Write)
}

//export goBufferRead
func goBufferRead(id C.scoria_buffer, data unsafe.Pointer, offset, size C.int64_t) C.scoria_status {
	return transfer(id, data, offset, size, (*engine.Tensor[byte]).Read)
}
