package engine_test

import (
	"reflect"
	"strings"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/vk"
)

// intercept routes each of a device's Vulkan calls through a function, which may make the call or not.
func intercept(dev *engine.Device, through func(name string, args []reflect.Value, call func() []reflect.Value) []reflect.Value) {
	for field, value := range reflect.ValueOf(dev.Calls()).Elem().Fields() {
		original := reflect.ValueOf(value.Interface())
		value.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
			return through(field.Name, args, func() []reflect.Value { return original.Call(args) })
		}))
	}
}

func returning(result vk.Result) []reflect.Value { return []reflect.Value{reflect.ValueOf(result)} }

// callCounter counts a device's Vulkan calls, and the objects that they make and have not destroyed.
type callCounter struct {
	mu      sync.Mutex
	counts  map[string]int
	handles int
}

func countCalls(dev *engine.Device) *callCounter {
	c := &callCounter{counts: map[string]int{}}
	intercept(dev, func(name string, args []reflect.Value, call func() []reflect.Value) []reflect.Value {
		results := call()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.counts[name]++
		makes := strings.HasPrefix(name, "Create") || name == "AllocateMemory"
		destroys := strings.HasPrefix(name, "Destroy") && name != "DestroyDevice" || name == "FreeMemory"
		if makes && results[0].IsZero() {
			c.handles++
		} else if destroys && !args[1].IsZero() {
			c.handles--
		}
		return results
	})
	return c
}

func (c *callCounter) of(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[name]
}

func (c *callCounter) liveHandles() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.handles
}

// holdWaits keeps jobs from finishing until release is called. waiting gets a value once one starts to wait.
func holdWaits(dev *engine.Device) (waiting <-chan struct{}, release func()) {
	started, gate := make(chan struct{}, 1), make(chan struct{})
	wait := dev.Calls().WaitForFences
	dev.Calls().WaitForFences = func(d vk.Device, count uint32, fences *vk.Fence, all uint32, timeout uint64) vk.Result {
		select {
		case started <- struct{}{}:
		default: // a polled fence comes here thousands of times
		}
		<-gate
		return wait(d, count, fences, all, timeout)
	}
	return started, sync.OnceFunc(func() { close(gate) })
}
