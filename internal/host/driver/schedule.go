package driver

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/zcvet/zcvet/internal/host/pacer"
)

// A job is what one call of Analyze wants of a unit.
type job struct {
	result, types bool
	done          chan struct{}
}

// jobs returns a job for each unit that lacks its result, and for each dependency whose
// types are not in memory: of those units, and of others that want their imports.
func (d *Driver) jobs(units []*unit, wants func(*unit) (result, imports bool)) map[*unit]*job {
	jobs := map[*unit]*job{}
	imported := map[*unit]bool{}
	for _, u := range slices.Backward(units) {
		result, imports := wants(u)
		j := job{result: result, types: imported[u] && u.types == nil}
		hasWork := j.result || j.types
		if len(u.errors) > 0 || !hasWork && !imports {
			continue
		}
		if hasWork {
			j.done, jobs[u] = make(chan struct{}), &j
		}
		for _, dep := range u.imports {
			imported[dep] = true
		}
	}
	return jobs
}

// schedule does the jobs in parallel, each after those of its imports.
func (d *Driver) schedule(ctx context.Context, jobs map[*unit]*job) {
	defer pacer.Start(100, d.slack(jobs))()
	var (
		wg       sync.WaitGroup
		cpus     = make(chan struct{}, runtime.GOMAXPROCS(0))
		mu       sync.Mutex
		finished int
	)
	for u, j := range jobs {
		wg.Go(func() {
			defer close(j.done)
			for _, imported := range u.imports {
				if before, ok := jobs[imported]; ok {
					<-before.done
				}
			}
			cpus <- struct{}{}
			defer func() { <-cpus }()
			if ctx.Err() != nil {
				return
			}
			d.finish(u, j)
			if d.Progress != nil {
				mu.Lock()
				defer mu.Unlock()
				finished++
				d.Progress(finished, len(jobs))
			}
		})
	}
	wg.Wait()
}

// slack returns how much more garbage than usual the heap may hold during the
// jobs. They keep little of what they allocate, so the collector would else run
// hundreds of times. A higher GOGC would also multiply the peak that one huge
// package makes.
func (d *Driver) slack(jobs map[*unit]*job) uint64 {
	const perSourceByte = 5
	var read, analysed uint64
	for u, j := range jobs {
		read += d.size(u)
		if j.result {
			analysed += d.size(u)
		}
	}
	return max(perSourceByte*read, analysisSlack(analysed))
}

// analysisSlack is the slack for analysing so many bytes of source, which makes far more garbage than checking them.
func analysisSlack(bytes uint64) uint64 { return min(200*bytes, 96<<20) }

// size returns the length of a unit's source.
func (d *Driver) size(u *unit) (bytes uint64) {
	for _, path := range u.meta.CompiledGoFiles {
		bytes += uint64(d.digests[path].size)
	}
	return bytes
}
