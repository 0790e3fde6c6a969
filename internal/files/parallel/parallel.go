// Package parallel shares a loop among cores.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls do for every i in [0, n) on up to workers goroutines, and returns once all have stopped. Calls with
// the same worker, which counts from 0, never overlap, so it can index buffers.
//
// No call starts after one has failed. The error is that of the lowest i, as it would be in a plain loop.
func Each(n, workers int, do func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
	)
	work := func(worker int) {
		for {
			i := int(next.Add(1) - 1)
			if i >= n {
				return
			}
			if err := do(worker, i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return failure
}
