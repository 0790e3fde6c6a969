package parallel

import (
	"errors"
	"slices"
	"sync"
	"testing"
)

func TestCallsOverlapAndEachRunsOnce(t *testing.T) {
	const workers = 4
	var arrived sync.WaitGroup
	arrived.Add(workers)
	calls := make([]int, 100)
	err := Each(len(calls), workers, func(_, i int) error {
		if i < workers { // these finish only if they run at once
			arrived.Done()
			arrived.Wait()
		}
		calls[i]++
		return nil
	})
	if err != nil || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("calls %v, error %v", calls, err)
	}
}

func TestTheLowestFailureIsReturned(t *testing.T) {
	low, highFailed := errors.New("low"), make(chan struct{})
	err := Each(100, 2, func(_, i int) error {
		switch i {
		case 0:
			<-highFailed
			return low
		case 1:
			close(highFailed)
			return errors.New("high")
		}
		t.Errorf("call %d started after a failure", i)
		return nil
	})
	if !errors.Is(err, low) {
		t.Errorf("got %v", err)
	}
}
