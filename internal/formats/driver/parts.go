package driver

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// InParts shares some items between the cores, size at a time. Each core gets a state of its own from start, and those
// are given back. It ends at the first error, or when stop is closed.
func InParts[S any](
	items, size int, stop <-chan struct{}, start func() S, work func(state S, from, to int) error,
) ([]S, error) {
	states := make([]S, runtime.GOMAXPROCS(0))
	failures := make([]error, len(states))
	var taken atomic.Int64
	var group sync.WaitGroup
	for i := range states {
		states[i] = start()
		group.Go(func() {
			for failures[i] == nil {
				from := int(taken.Add(int64(size))) - size
				if from >= items {
					return
				}
				select {
				case <-stop:
					failures[i] = context.Canceled
				default:
					failures[i] = work(states[i], from, min(from+size, items))
				}
			}
			taken.Store(int64(items))
		})
	}
	group.Wait()
	return states, cmp.Or(failures...)
}
