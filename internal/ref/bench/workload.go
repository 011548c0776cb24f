package bench

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// A workload is what every server is asked to do in one round.
type workload struct {
	name, title string
	file        *payload
	transfers   int  // one after another, each on a new connection
	cold        bool // the file leaves the page cache before each
	proxy       bool
	pacer       *pacer // if set, it makes the one transfer, and file is only its size
}

// piecesPerRequest scales the paced workloads with [Config.Requests].
const piecesPerRequest = 2

// workloads puts the cold ones last, since they leave a file cached in whatever
// shape the last server read it.
func (r *runner) workloads() []workload {
	large := &payload{path: filepath.Join(r.dir, "large.bin"), size: r.LargeSize}
	small := &payload{path: filepath.Join(r.dir, "small.bin"), size: r.SmallSize}
	one := fmt.Sprintf("A %d MiB file", r.LargeSize>>20)
	many := fmt.Sprintf("A %d KiB file, %d times", r.SmallSize>>10, r.Requests)
	paced := func(name, pieces string, size int) workload {
		p := &pacer{piece: size, count: piecesPerRequest * r.Requests}
		title := fmt.Sprintf("%d %s through the proxy, one at a time", p.count, pieces)
		return workload{name: name, title: title, file: &payload{size: int64(size * p.count)}, transfers: 1, proxy: true, pacer: p}
	}
	return []workload{
		{name: "large-warm", title: one + ", warm cache", file: large, transfers: 1},
		{name: "proxy", title: one + " through the proxy", file: large, transfers: 1, proxy: true},
		paced("paced-64k", "writes of 64 KiB", 64<<10),
		paced("paced-16k", "writes of 16 KiB", 16<<10),
		paced("messages", "messages of 256 bytes", 256),
		{name: "small-warm", title: many + ", warm cache", file: small, transfers: r.Requests},
		{name: "large-cold", title: one + ", cold cache", file: large, transfers: 1, cold: true},
		{name: "small-cold", title: many + ", cold cache", file: small, transfers: r.Requests, cold: true},
	}
}

// run makes n transfers and returns the time that they took, eviction aside.
func (w workload) run(ctx context.Context, s *server, client Client, n int) (time.Duration, error) {
	if w.pacer != nil {
		began := time.Now()
		if err := w.pacer.relay(ctx, s); err != nil {
			return 0, s.explain(err)
		}
		return time.Since(began), nil
	}
	var wall time.Duration
	for range n {
		if w.cold {
			if err := evict(w.file.path); err != nil {
				return 0, err
			}
		}
		began := time.Now()
		if err := s.fetch(ctx, client.drain); err != nil {
			return 0, err
		}
		wall += time.Since(began)
	}
	return wall, nil
}

// verify makes one transfer and checks its bytes.
func (w workload) verify(ctx context.Context, s *server) error {
	if w.pacer == nil {
		return s.verify(ctx)
	}
	_, err := w.run(ctx, s, Copy, 1)
	return err
}

// A payload is a file of random bytes.
type payload struct {
	path    string
	size    int64
	sum     uint32 // CRC-32, once created
	created bool
}

// create writes the file, unless it has already.
func (p *payload) create(ctx context.Context) error {
	if p.created {
		return nil
	}
	f, err := os.Create(p.path)
	if err != nil {
		return err
	}
	defer f.Close()
	random := rand.NewChaCha8([32]byte{})
	buf := make([]byte, 1<<20)
	for left := p.size; left > 0; left -= int64(len(buf)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		buf = buf[:min(left, int64(len(buf)))]
		_, _ = random.Read(buf) // never fails
		p.sum = crc32.Update(p.sum, crc32.IEEETable, buf)
		if _, err := f.Write(buf); err != nil {
			return err
		}
	}
	p.created = true
	return f.Sync() // dirty pages cannot be evicted
}
