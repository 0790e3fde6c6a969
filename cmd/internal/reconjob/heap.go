package reconjob

import (
	"cmp"
	"runtime/debug"
	"sync"
)

// heapSlackBytes is room for the garbage collector, beyond a job's buffers.
const heapSlackBytes = 128 << 20

// heap has one limit for the whole process, in which a library's callers may run several jobs.
var heap struct {
	sync.Mutex
	allowed, idleLimit int64
}

// limitHeap adds a job's bytes to what the collector aims to stay within, until restore is called.
func limitHeap(bytes int) (restore func()) {
	share := int64(bytes) + heapSlackBytes
	change := func(by int64) {
		heap.Lock()
		defer heap.Unlock()
		if heap.allowed == 0 {
			heap.idleLimit = debug.SetMemoryLimit(-1)
		}
		heap.allowed += by
		debug.SetMemoryLimit(cmp.Or(heap.allowed, heap.idleLimit))
	}
	change(share)
	return func() { change(-share) }
}
