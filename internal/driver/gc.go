package driver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// slack returns how much more garbage than usual the heap may hold during the
// jobs. They keep little of what they allocate, so the collector would else run
// hundreds of times. A higher GOGC would also multiply the peak that one huge
// package makes.
func (d *Driver) slack(jobs map[*unit]*job) (bytes uint64) {
	const perSourceByte = 5
	for u := range jobs {
		for _, path := range u.meta.CompiledGoFiles {
			bytes += perSourceByte * uint64(d.digests[path].size)
		}
	}
	return bytes
}

// relaxGC sets the heap's goal, after each collection, to twice what is live plus
// slack, until stop is called. It leaves a user's own GOGC alone.
func relaxGC(slack uint64) (stop func()) {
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
		debug.SetGCPercent(usual + int(100*slack/max(live[0].Value.Uint64(), minHeap)))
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
