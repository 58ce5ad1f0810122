package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastGarbage is how much garbage may always gather. Much data flows through a small heap, which would otherwise be
// collected all the time.
const leastGarbage = 40 << 20

// PaceCollector has garbage collected when there is twice as much as of the memory that holds pointers. Only that takes
// time to go through. By default garbage may grow as large as the whole heap, which is mostly coordinates.
func PaceCollector() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	// The runtime takes a heap for at least 4 MB.
	live, scanned := max(samples[0].Value.Uint64(), 4<<20), samples[1].Value.Uint64()
	debug.SetGCPercent(int(100*max(leastGarbage, 2*min(scanned, live))/live) + 1)
	// This is garbage at once, so the pace is set again after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { PaceCollector() }, struct{}{})
}
