//go:build linux

package zerocopy_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand"
	"syscall"
	"testing"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

var seeds = flag.Int("seeds", 150, "how many copies TestSameAsIOCopy makes up")

// TestSameAsIOCopy makes up a copy from each seed, and runs it with package io and with this one.
func TestSameAsIOCopy(t *testing.T) {
	leavesNothing(t)
	moved := map[string]int64{}
	for seed := range int64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want, got := runScenario(t, seed, false), runScenario(t, seed, true)
			t.Log(got.story)
			sameBytes(t, got.delivered, want.delivered)
			equal(t, "result", got.written, want.written)
			equal(t, "error", got.err, want.err)
			equal(t, "counts", got.counts, want.counts)
			moved[got.from] += got.moved
		})
	}
	for from, n := range moved {
		if n == 0 && len(moved) == len(kinds) {
			t.Errorf("the kernel moved nothing from any %s, so nothing was compared", from)
		}
	}
}

// An outcome is all that a program and its peer can see of a copy.
type outcome struct {
	delivered []byte
	written   int64
	err       string
	counts    string

	story, from string
	moved       int64
}

// A scenario builds a copy from a seed.
type scenario struct {
	*rand.Rand
	story           []string
	read, sent      []*tally
	limitsWrites    bool
	hidesDescriptor bool
	zeroCopy        bool
}

func (s *scenario) pick(from ...string) string {
	one := from[s.Intn(len(from))]
	s.story = append(s.story, one)
	return one
}

// size is often at the edge of a buffer or a move.
func (s *scenario) size() int {
	n := s.Intn(mib)
	if s.Intn(2) == 0 {
		edges := []int{1, 32 * kib, 64 * kib, 96 * kib, 256 * kib, 288 * kib, mib}
		n = edges[s.Intn(len(edges))] + s.Intn(3) - 1
	}
	s.story = append(s.story, fmt.Sprint(n))
	return n
}

func runScenario(t *testing.T, seed int64, zeroCopy bool) outcome {
	s := &scenario{Rand: rand.New(rand.NewSource(seed)), zeroCopy: zeroCopy}
	from := s.pick(kinds...)
	src := s.wrapSource(s.source(t, from))
	end, finish := sink(t, s.pick(kinds...))
	dst := s.wrapDestination(end)
	if !s.hidesDescriptor { // or io.Copy would splice, and name that call in its errors
		c := &countedWriter{w: dst}
		dst, s.sent = c, append(s.sent, &c.tally)
	}

	written, err := s.copier()(dst, src)
	out := outcome{delivered: finish(), written: written, err: shape(err), story: fmt.Sprint(s.story), from: from}
	equal(t, "delivered", int64(len(out.delivered)), written)
	counted := s.sent
	if !s.limitsWrites { // else how much more was read is up to the peer's timing
		counted = append(counted, s.read...)
	}
	for _, c := range counted {
		out.counts += fmt.Sprint(c.total(), " ")
		out.moved += c.moved.Load()
	}
	return out
}

func (s *scenario) source(t *testing.T, kind string) io.Reader {
	data := payload[:s.size()+s.Intn(2)*mib]
	if kind == "file" {
		return fileOf(t, data)
	}
	piece, pauses := 4*kib+s.size(), s.pick("fast", "slow") == "slow"
	resets := kind == "tcp" && s.pick("half-close", "reset") == "reset"
	near, far := connect(t, kind)
	go func() {
		for rest := data; len(rest) > 0; rest = rest[min(piece, len(rest)):] {
			if _, err := far.Write(rest[:min(piece, len(rest))]); err != nil {
				return
			}
			if pauses && len(rest) < 8*piece {
				time.Sleep(time.Millisecond)
			}
		}
		if !resets {
			_ = far.CloseWrite()
			return
		}
		for queue(far, syscall.TIOCOUTQ) > 0 { // a reset would drop those
			time.Sleep(time.Millisecond)
		}
		reset(far)
	}()
	if s.pick("no timeout", "idle timeout") == "idle timeout" {
		s.hidesDescriptor = true
		return idle{near, patience}
	}
	return near
}

func (s *scenario) wrapSource(r io.Reader) io.Reader {
	for range s.Intn(4) {
		kind := s.pick("counter", "counter", "counter", "counter", "limit", "limit", "quota", "quota", "prefix", "prefix", "NopCloser", "NopCloser", "meter", "inverter", "opaque")
		s.hidesDescriptor = s.hidesDescriptor || kind != "limit" && kind != "NopCloser"
		switch kind {
		case "counter":
			c := &countedReader{r: r}
			r, s.read = c, append(s.read, &c.tally)
		case "limit":
			r = io.LimitReader(r, int64(2*s.size()))
		case "quota":
			r = &quotaReader{r, int64(2 * s.size())}
		case "prefix":
			r = &prefixed{payload[3*mib:][:s.size()/4], r}
		case "NopCloser":
			r = io.NopCloser(r)
		case "meter":
			bar := &countedWriter{w: io.Discard}
			r, s.read = s.meterReader(r, bar), append(s.read, &bar.tally)
		case "inverter":
			r = inverter{&countedReader{r: r}}
		case "opaque":
			r = struct{ io.Reader }{r}
		}
	}
	return r
}

func (s *scenario) wrapDestination(w io.Writer) io.Writer {
	for range s.Intn(3) {
		s.hidesDescriptor = true
		switch s.pick("counter", "counter", "counter", "counter", "meter", "quota", "limit", "opaque") {
		case "counter":
			c := &countedWriter{w: w}
			w, s.sent = c, append(s.sent, &c.tally)
		case "meter":
			bar := &countedWriter{w: io.Discard}
			if w = s.meterWriter(w, bar); !s.limitsWrites { // a MultiWriter tells it nothing of a Write that fails
				s.sent = append(s.sent, &bar.tally)
			}
		case "quota":
			w, s.limitsWrites = &quotaWriter{w, int64(2 * s.size())}, true
		case "limit":
			w, s.limitsWrites = zerocopy.LimitWriter(w, int64(2*s.size())), true
		case "opaque":
			w = struct{ io.Writer }{w}
		}
	}
	return w
}

func (s *scenario) meterReader(r io.Reader, meter io.Writer) io.Reader {
	if s.zeroCopy {
		return zerocopy.MeterReader(r, meter)
	}
	return io.TeeReader(r, meter)
}

func (s *scenario) meterWriter(w, meter io.Writer) io.Writer {
	if s.zeroCopy {
		return zerocopy.MeterWriter(w, meter)
	}
	return io.MultiWriter(w, meter)
}

func (s *scenario) copier() copyFunc {
	plain, n, buffered := io.Copy, io.CopyN, io.CopyBuffer
	if s.zeroCopy {
		plain, n, buffered = zerocopy.Copy, zerocopy.CopyN, zerocopy.CopyBuffer
	}
	size := s.size()
	switch s.pick("Copy", "CopyN", "CopyBuffer", "Move") {
	case "CopyN":
		return func(dst io.Writer, src io.Reader) (int64, error) { return n(dst, src, int64(2*size)) }
	case "CopyBuffer":
		return func(dst io.Writer, src io.Reader) (int64, error) {
			return buffered(dst, src, make([]byte, 4*kib+size/8))
		}
	case "Move":
		return loop(4*kib+size/8, s.zeroCopy)
	}
	return plain
}
