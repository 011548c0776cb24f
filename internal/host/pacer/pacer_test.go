package pacer

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestSlackCountsLessAsTheHeapGrows(t *testing.T) {
	t.Setenv("GOGC", "")
	runtime.GC()
	stop := Start(20, 40<<20)
	defer stop()
	if got := gcPercent(); got != 20+1000 {
		t.Errorf("with a heap of under 4 MiB, GOGC is %d, want 1020", got)
	}

	live := make([]byte, 80<<20)
	// A cleanup makes the adjustment, some time after a collection.
	for deadline := time.Now().Add(time.Minute); gcPercent() > 20+50; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("with a heap of 80 MiB, GOGC is still %d, want at most 70", gcPercent())
		}
	}
	runtime.KeepAlive(live)

	stop()
	runtime.GC()
	if got := gcPercent(); got != 100 {
		t.Errorf("after stop, GOGC is %d, want 100", got)
	}
}

func TestUsersOwnSettingStays(t *testing.T) {
	t.Setenv("GOGC", "50")
	before := gcPercent()
	defer Start(20, 40<<20)()
	if got := gcPercent(); got != before {
		t.Errorf("GOGC went from %d to %d", before, got)
	}
}
