// Package pacer chooses when the garbage collector runs. GOGC alone cannot spare
// a small heap its hundreds of collections without multiplying a large one.
package pacer

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Start lets the heap grow, after each collection, by percent of what is live plus
// slack bytes, until stop is called. It leaves a user's own GOGC alone.
func Start(percent int, slack uint64) (stop func()) {
	const minHeap, usual = 4 << 20, 100 // the runtime's
	if os.Getenv("GOGC") != "" || slack < minHeap {
		return func() {}
	}
	var mu sync.Mutex
	stopped := false
	var adjust func(struct{})
	adjust = func(struct{}) {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(percent + int(100*slack/max(live[0].Value.Uint64(), minHeap)))
		runtime.AddCleanup(new(*byte), adjust, struct{}{}) // the next collection finds it dead
	}
	adjust(struct{}{})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		debug.SetGCPercent(usual)
	}
}
