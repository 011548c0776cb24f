package flow

import "sync"

// An arena holds the cells, atoms and frames of one machine, and passes its
// memory on to the next. A driver's heap is full of syntax, so its collector
// runs rarely, and garbage would add in full to the peak.
type arena struct {
	cells    slab[cell]
	atoms    slab[atom]
	frames   slab[frame]
	regs     slab[value]
	arrivals slab[arrival]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// release gives up everything that was taken from a.
func (a *arena) release() {
	a.cells.reset()
	a.atoms.reset()
	a.frames.reset()
	a.regs.reset()
	a.arrivals.reset()
	arenas.Put(a)
}

// A slab hands out zeroed values.
type slab[T any] struct {
	chunks [][]T
	used   int // in all chunks
}

// Past maxChunks a package is large, and the collector does better.
const chunkSize, maxChunks = 256, 256

func (s *slab[T]) new() *T { return &s.take(1)[0] }

func (s *slab[T]) take(n int) []T {
	start := s.used
	if start%chunkSize+n > chunkSize {
		start += chunkSize - start%chunkSize
	}
	if n > chunkSize/4 || start >= maxChunks*chunkSize {
		return make([]T, n)
	}
	if start/chunkSize == len(s.chunks) {
		s.chunks = append(s.chunks, make([]T, chunkSize))
	}
	s.used = start + n
	return s.chunks[start/chunkSize][start%chunkSize:][:n:n]
}

func (s *slab[T]) reset() {
	for _, chunk := range s.chunks[:(s.used+chunkSize-1)/chunkSize] {
		clear(chunk)
	}
	s.used = 0
}
