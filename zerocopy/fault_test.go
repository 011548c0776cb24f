//go:build linux

package zerocopy_test

// Peers and disks that fail. No test here depends on how soon anything happens.

import (
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

// sameError runs a copy that must fail with both packages, and compares the errors.
func sameError(t *testing.T, run func(t *testing.T, copyAll copyFunc, zeroCopy bool) error) {
	t.Helper()
	want, got := run(t, io.Copy, false), run(t, zerocopy.Copy, true)
	equal(t, "error", shape(got), shape(want))
	if want == nil {
		t.Error("the copy did not fail")
	}
}

// A splice from an empty socket would use up the report of the reset.
func TestABrokenUploadIsNoCleanEnd(t *testing.T) {
	for _, to := range kinds {
		sameError(t, func(t *testing.T, copyAll copyFunc, zeroCopy bool) error {
			near, far := queued(t, "tcp", backlog)
			reset(far)
			src := &countedReader{r: near}
			dst, finish := sink(t, to)
			_, err := copyAll(dst, src)
			sameBytes(t, finish(), backlog)
			usedKernel(t, &src.tally, zeroCopy)
			equal(t, "it is a reset", errors.Is(err, syscall.ECONNRESET), true)
			return err
		})
	}
}

func TestAReceiverThatLeavesEndsTheCopy(t *testing.T) {
	for _, from := range kinds {
		near, far := connect(t, "tcp")
		dst := &countedWriter{w: near}
		dst.onAsk = func() {
			if dst.total() > 0 {
				reset(far)
			}
		}
		n, err := zerocopy.Copy(dst, source(t, from, payload))
		equal(t, "count", dst.total(), n)
		// Which of the two depends on the call that first meets the reset.
		if !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, syscall.EPIPE) {
			t.Errorf("from %s: %v", from, err)
		}
	}
}

// fillDisk lets no file of this process grow past size, until room is called.
func fillDisk(t *testing.T, size uint64) (room func()) {
	var old syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: old.Max}))
	room = func() { check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }
	t.Cleanup(room)
	return room
}

func TestAFullDisk(t *testing.T) {
	const fits = 100*kib + 1
	for _, from := range kinds {
		sameError(t, func(t *testing.T, copyAll copyFunc, zeroCopy bool) error {
			src := ready(t, from)
			file, finish := sink(t, "file")
			dst := &countedWriter{w: file}
			room := fillDisk(t, fits)
			n, err := copyAll(dst, src)
			room()
			equal(t, "result", n, fits)
			equal(t, "count", dst.total(), fits)
			sameBytes(t, finish(), backlog[:fits])
			usedKernel(t, &dst.tally, zeroCopy)
			return err
		})
	}
}

func TestRefusedBytesGoToWrite(t *testing.T) {
	const fits = 50*kib + 1
	for _, copyAll := range []copyFunc{zerocopy.Copy, loop(32*kib, true)} {
		src := &countedReader{r: ready(t, "tcp")}
		file, finish := sink(t, "file")
		dst := &countedWriter{w: file}
		room := fillDisk(t, fits)
		dst.onMoved = func(int64) { room() }
		equal(t, "result", must(copyAll(dst, src)), int64(len(backlog)))
		sameBytes(t, finish(), backlog)
		equal(t, "moved from the source", src.moved.Load(), int64(len(backlog))-32*kib)
		equal(t, "moved to the destination", dst.moved.Load(), fits-32*kib)
		equal(t, "count", dst.total(), int64(len(backlog)))
	}
}

func TestAFileThatChangesSize(t *testing.T) {
	for _, size := range []int{mib + 1, 3*mib + 1} {
		for _, to := range kinds {
			f := fileOf(t, payload[:2*mib])
			src, changed := &countedReader{r: f}, false
			src.onMoved = func(int64) {
				if !changed {
					changed = true
					w := open(t, f.Name(), os.O_WRONLY|os.O_APPEND)
					must(w.Write(payload[2*mib:]))
					check(w.Truncate(int64(size)))
				}
			}
			dst, finish := sink(t, to)
			equal(t, "result", must(zerocopy.Copy(dst, src)), int64(size))
			sameBytes(t, finish(), payload[:size])
		}
	}
}

// timeout is short, since a deadline that fires early on a busy machine proves as much.
const timeout = 50 * time.Millisecond

// watchIdleness returns a function that fails the test unless a whole timeout has passed since the
// last move, and since the last call began.
func watchIdleness(t *testing.T, c *tally) (checkIdle func()) {
	var last time.Time
	c.beforeCall = func() error { last = time.Now(); return nil }
	c.onMoved = func(int64) { last = time.Now() }
	return func() {
		t.Helper()
		if idle := time.Since(last); idle < timeout || idle > patience {
			t.Errorf("dropped after %v of idleness", idle)
		}
	}
}

func TestASilentSenderIsDroppedOnTime(t *testing.T) {
	for _, from := range kinds[1:] {
		for _, to := range kinds {
			sameError(t, func(t *testing.T, copyAll copyFunc, _ bool) error {
				near, _ := queued(t, from, backlog)
				src := &countedReader{r: idle{near, timeout}}
				checkIdle := watchIdleness(t, &src.tally)
				dst, finish := sink(t, to)
				n, err := copyAll(dst, src)
				checkIdle()
				sameBytes(t, finish(), backlog[:n])
				equal(t, "count", src.total(), n)
				return err
			})
		}
	}
}

func TestAStalledReceiverIsDroppedOnTime(t *testing.T) {
	for _, from := range kinds {
		for _, to := range kinds[1:] {
			sameError(t, func(t *testing.T, copyAll copyFunc, _ bool) error {
				near, far := connect(t, to)
				check(errors.Join(near.SetWriteBuffer(128*kib), far.SetReadBuffer(128*kib)))
				dst := &countedWriter{w: idle{near, timeout}}
				checkIdle := watchIdleness(t, &dst.tally)
				n, err := copyAll(dst, source(t, from, payload))
				checkIdle()
				check(near.CloseWrite())
				sameBytes(t, drain(far), payload[:n])
				equal(t, "count", dst.total(), n)
				return err
			})
		}
	}
}

// A slice of io.CopyN would hold back the count, and with it the renewal of a deadline, until it was full.
func TestATrickleAfterBulkGoesThroughReadAtOnce(t *testing.T) {
	near, far := queued(t, "tcp", backlog)
	src := &countedReader{r: idle{near, patience}}
	out, peer := connect(t, "tcp")
	done := make(chan error)
	go func() {
		_, err := zerocopy.Copy(out, src)
		done <- err
	}()
	check(peer.SetDeadline(time.Now().Add(patience)))
	must(io.ReadFull(peer, make([]byte, len(backlog))))
	await(t, "the count", func() bool { return src.total() == int64(len(backlog)) })
	for range 5 {
		copied := src.copied.Load()
		must(far.Write(payload[:10]))
		must(io.ReadFull(peer, make([]byte, 10)))
		equal(t, "read", src.copied.Load(), copied+10)
	}
	check(far.CloseWrite())
	equal(t, "error", <-done, nil)
	usedKernel(t, &src.tally, true)
}

func TestCloseEndsTheCopy(t *testing.T) {
	for _, from := range kinds {
		for _, closesSource := range []bool{true, false} {
			sameError(t, func(t *testing.T, copyAll copyFunc, _ bool) error {
				end := ready(t, from)
				src := &countedReader{r: end}
				dst, _ := sink(t, "tcp")
				victim := dst.(io.Closer)
				if closesSource {
					victim = end.(io.Closer)
				}
				src.beforeCall = func() error {
					if src.total() > 0 {
						victim.Close()
					}
					return nil
				}
				src.onAsk = func() { _ = src.beforeCall() }
				_, err := copyAll(dst, src)
				return err
			})
		}
	}
}

// Under -race, this also shows that the two directions share nothing but the connections.
func TestBothDirectionsWithHalfCloses(t *testing.T) {
	leavesNothing(t)
	client, front := connect(t, "tcp")
	back, server := connect(t, "tcp")
	done := make(chan error)
	relay := func(dst, src socket) {
		_, err := zerocopy.Copy(idle{dst, patience}, idle{src, patience})
		done <- errors.Join(err, dst.CloseWrite())
	}
	go relay(back, front)
	go relay(front, back)
	go func() { // an echo, with a last word after the client's half-close
		_, _ = io.Copy(struct{ io.Writer }{server}, struct{ io.Reader }{server})
		_, _ = server.Write(backlog)
		_ = server.CloseWrite()
	}()
	go func() {
		_, _ = client.Write(payload)
		_ = client.CloseWrite()
	}()
	sameBytes(t, drain(client), append(payload[:len(payload):len(payload)], backlog...))
	equal(t, "error", errors.Join(<-done, <-done), nil)
}
