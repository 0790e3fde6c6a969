package main

// #include "entry.h"
import "C"

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
)

// object is what a handle stands for.
type object interface {
	kind() string // its type's name in C; works on nil
	close()
}

// entry is an open handle.
type entry struct {
	object
	id       C.scoria_handle
	device   *device
	parent   *entry // nil for a device
	children map[*entry]bool
	profile  atomic.Pointer[engine.Profile]
}

var handles = struct {
	sync.Mutex // also guards every entry's children
	open       map[C.scoria_handle]*entry
	last       C.scoria_handle
}{open: map[C.scoria_handle]*entry{}}

// publish gives an object a handle, which closes with its parent. With no parent the object is a device.
func publish(dst *C.scoria_handle, o object, parent *entry) error {
	e := &entry{object: o, parent: parent, children: map[*entry]bool{}}
	handles.Lock()
	if parent != nil && handles.open[parent.id] == nil {
		handles.Unlock()
		o.close()
		return failf(C.SCORIA_ERROR_HANDLE, "the %s was closed during the call", parent.kind())
	}
	defer handles.Unlock()
	if parent == nil {
		e.device = o.(*device)
	} else {
		e.device, parent.children[e] = parent.device, true
	}
	handles.last++
	e.id = handles.last
	handles.open[e.id], *dst = e, e.id
	return nil
}

func lookUp(id C.scoria_handle) (*entry, error) {
	handles.Lock()
	defer handles.Unlock()
	if e := handles.open[id]; e != nil {
		return e, nil
	}
	if id == 0 || id > handles.last {
		return nil, failf(C.SCORIA_ERROR_HANDLE, "%d is not a handle", id)
	}
	return nil, failf(C.SCORIA_ERROR_HANDLE, "handle %d has been closed, by itself or with its device", id)
}

// withEntry guards a call on a handle of any kind.
func withEntry(id C.scoria_handle, body func(*entry) error) C.scoria_status {
	return guard(func() error {
		e, err := lookUp(id)
		if err != nil {
			return err
		}
		err = body(e)
		return cmp.Or(e.device.validationError(), err)
	})
}

func as[T object](e *entry) (T, error) {
	o, ok := e.object.(T)
	if !ok {
		return o, failf(C.SCORIA_ERROR_HANDLE, "handle %d is a %s, want a %s", e.id, e.kind(), o.kind())
	}
	return o, nil
}

// with guards a call on a handle of one kind.
func with[T object](id C.scoria_handle, body func(context.Context, T) error) C.scoria_status {
	return withEntry(id, func(e *entry) error {
		o, err := as[T](e)
		if err != nil {
			return err
		}
		return body(e.context(), o)
	})
}

// create guards a call that makes an object from another. dst is 0 unless it succeeds.
func create[Parent object](
	dst *C.scoria_handle, parent C.scoria_handle, build func(context.Context, Parent) (object, error),
) C.scoria_status {
	if dst == nil {
		return guard(func() error { return isNull("the place for the new handle") })
	}
	*dst = 0
	return withEntry(parent, func(e *entry) error {
		from, err := as[Parent](e)
		if err != nil {
			return err
		}
		o, err := build(e.context(), from)
		if err != nil {
			return err
		}
		if err := e.device.validationError(); err != nil {
			o.close()
			return err
		}
		return publish(dst, o, e)
	})
}

func (e *entry) context() context.Context {
	if profile := e.profile.Load(); profile != nil {
		return engine.WithProfile(context.Background(), profile)
	}
	return context.Background()
}

// withdraw closes a handle after those that were made from it. Of several callers, only the first does so.
func (e *entry) withdraw() {
	handles.Lock()
	wasOpen, children := handles.open[e.id] != nil, slices.Collect(maps.Keys(e.children))
	delete(handles.open, e.id)
	if e.parent != nil {
		delete(e.parent.children, e)
	}
	handles.Unlock()
	if wasOpen {
		for _, child := range children {
			child.withdraw()
		}
		e.close()
	}
}

//export goClose
func goClose(id C.scoria_handle) C.scoria_status {
	return guard(func() error {
		e, _ := lookUp(id)
		if e == nil {
			return nil
		}
		e.withdraw()
		return e.device.validationError()
	})
}

//export goSetProfiling
func goSetProfiling(id C.scoria_handle, on C.int32_t) C.scoria_status {
	return withEntry(id, func(e *entry) error {
		var profile *engine.Profile
		if on != 0 {
			profile = new(engine.Profile)
		}
		e.profile.Store(profile)
		return nil
	})
}

//export goListStepTimes
func goListStepTimes(id C.scoria_handle, count *C.int64_t, dst *C.scoria_step_time, capacity C.int64_t) C.scoria_status {
	return withEntry(id, func(e *entry) error {
		var steps []C.scoria_step_time
		for _, s := range cmp.Or(e.profile.Load(), new(engine.Profile)).Steps() {
			step := C.scoria_step_time{count: C.int64_t(s.Count), seconds: C.double(s.Time.Seconds())}
			setText(step.name[:], s.Name)
			steps = append(steps, step)
		}
		return writeList(count, dst, capacity, steps)
	})
}
