//go:build linux

package zerocopy_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

func TestEveryPairOfEndsHasAKernelPath(t *testing.T) {
	leavesNothing(t)
	for _, from := range kinds {
		for _, to := range kinds {
			t.Run(from+" to "+to, func(t *testing.T) {
				src := &countedReader{r: ready(t, from)}
				dst, finish := sink(t, to)
				equal(t, "result", must(zerocopy.Copy(dst, src)), int64(len(backlog)))
				sameBytes(t, finish(), backlog)
				usedKernel(t, &src.tally, true)
			})
		}
	}
}

func usedKernel(t *testing.T, c *tally, want bool) {
	t.Helper()
	equal(t, "the kernel moved bytes", c.moved.Load() > 0, want)
}

func TestSeesThroughSeveralLimits(t *testing.T) {
	src := fileOf(t, payload)
	inner := &io.LimitedReader{R: &countedReader{r: src}, N: 2 * mib}
	outer := &io.LimitedReader{R: inner, N: mib + 1}
	dst, finish := sink(t, "file")
	must(zerocopy.Copy(dst, outer))
	sameBytes(t, finish(), payload[:mib+1])
	equal(t, "left of the outer limit", outer.N, 0)
	equal(t, "left of the inner limit", inner.N, mib-1)
	equal(t, "offset", must(src.Seek(0, io.SeekCurrent)), mib+1)
	usedKernel(t, &inner.R.(*countedReader).tally, true)
}

// An opt-in method may rely on what the first Read or Write sets up, such as a handshake.
func TestAsksNoWrapperBeforeAReadAndAWrite(t *testing.T) {
	for _, copyAll := range []copyFunc{zerocopy.Copy, loop(32*kib, true)} {
		file, _ := sink(t, "file")
		src, dst := &countedReader{r: ready(t, "file")}, &countedWriter{w: file}
		src.onAsk = func() { equal(t, "bytes were copied", src.copied.Load() > 0 && dst.copied.Load() > 0, true) }
		dst.onAsk = src.onAsk
		must(copyAll(dst, src))
		usedKernel(t, &src.tally, true)
	}
	src := &countedReader{r: fileOf(t, nil)}
	src.onAsk = func() { t.Error("asked in a copy of nothing") }
	file, _ := sink(t, "file")
	must(zerocopy.Copy(file, src))
}

func TestAsksBeforeEachMove(t *testing.T) {
	const size = 24 * mib // enough for the moves to reach their largest
	huge := open(t, filepath.Join(t.TempDir(), "sparse"), os.O_RDWR|os.O_CREATE)
	check(huge.Truncate(size))
	src := &countedReader{r: open(t, huge.Name(), os.O_RDONLY)}
	var allowed int64
	src.onAsk = func() { allowed = min(max(256*kib, src.total()/16), mib) }
	src.onMoved = func(n int64) {
		if allowed -= n; allowed < 0 {
			t.Fatalf("after %d bytes, a move is too large", src.total())
		}
	}
	dst, _ := sink(t, "file")
	equal(t, "result", must(zerocopy.Copy(dst, src)), size)
	usedKernel(t, &src.tally, true)
}

func TestReadRunsAgainAfterTenMilliseconds(t *testing.T) {
	src := &countedReader{r: fileOf(t, payload)}
	stop := errors.New("cancelled")
	var cancelled error
	src.beforeCall = func() error { return cancelled }
	src.onMoved = func(int64) {
		if cancelled == nil {
			cancelled = stop
			time.Sleep(10 * time.Millisecond)
		}
	}
	dst, finish := sink(t, "file")
	n, err := zerocopy.Copy(dst, src)
	equal(t, "error", err, stop)
	equal(t, "result", n, 32*kib+256*kib) // one Read and one move
	sameBytes(t, finish(), payload[:n])
}

func TestStopsAskingWhileNothingMoves(t *testing.T) {
	const buffers = 4 * mib / (32 * kib)
	src, asks := &countedReader{r: open(t, fileOf(t, payload).Name(), os.O_RDWR)}, 0
	src.onAsk = func() { asks++ }
	dst, _ := sink(t, "file")
	must(zerocopy.Copy(dst, src))
	if asks > buffers/2 {
		t.Errorf("%d tries for %d buffers", asks, buffers)
	}
}

func TestLeavesOtherEndsToReadAndWrite(t *testing.T) {
	copyAll := func(t *testing.T, dst io.Writer, r io.Reader) {
		src := &countedReader{r: r}
		equal(t, "result", must(zerocopy.Copy(dst, src)), int64(len(backlog)))
		usedKernel(t, &src.tally, false)
	}
	t.Run("a source that is open for writing", func(t *testing.T) {
		dst, finish := sink(t, "tcp")
		f := open(t, fileOf(t, backlog).Name(), os.O_RDWR)
		copyAll(t, dst, f)
		must(f.WriteAt(make([]byte, len(backlog)), 0))
		sameBytes(t, finish(), backlog)
	})
	for _, from := range kinds {
		t.Run("O_APPEND from "+from, func(t *testing.T) {
			dst := open(t, fileOf(t, payload[:10]).Name(), os.O_WRONLY|os.O_APPEND)
			copyAll(t, dst, ready(t, from))
			sameBytes(t, must(os.ReadFile(dst.Name()))[10:], backlog)
		})
		t.Run("a device from "+from, func(t *testing.T) {
			copyAll(t, open(t, os.DevNull, os.O_WRONLY), ready(t, from))
		})
		t.Run("packets from "+from, func(t *testing.T) {
			near, far := connect(t, "unixpacket")
			sizes := make(chan int, len(backlog))
			go func() {
				defer close(sizes)
				for buf := make([]byte, len(backlog)); ; {
					n, err := far.Read(buf)
					if err != nil {
						return
					}
					sizes <- n
				}
			}()
			copyAll(t, near, ready(t, from))
			near.Close()
			for size := range sizes {
				equal(t, "packet", size, 32*kib)
			}
		})
	}
	t.Run("pipes", func(t *testing.T) {
		r, w, err := os.Pipe()
		check(err)
		defer r.Close()
		src := ready(t, "file")
		go func() {
			defer w.Close()
			copyAll(t, w, src)
		}()
		dst, finish := sink(t, "file")
		copyAll(t, dst, r)
		sameBytes(t, finish(), backlog)
	})
}

type ownWriteTo struct{ *countedReader }

func (o ownWriteTo) ZeroCopySource() (any, io.Reader, func(int64)) { return o, o.countedReader, nil }
func (ownWriteTo) WriteTo(io.Writer) (int64, error)                { return 7, nil }

type ownReadFrom struct{ *countedWriter }

func (o ownReadFrom) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return o, o.countedWriter, nil
}
func (ownReadFrom) ReadFrom(io.Reader) (int64, error) { return 8, nil }

func TestLeavesTheCopyToAnotherWriteToOrReadFrom(t *testing.T) {
	file, _ := sink(t, "file")
	src, dst := &countedReader{r: fileOf(t, payload)}, &countedWriter{w: file}
	equal(t, "result of WriteTo", must(zerocopy.Copy(dst, ownWriteTo{src})), 7)
	equal(t, "result of ReadFrom", must(zerocopy.Copy(ownReadFrom{dst}, src)), 8)
	equal(t, "bytes read", src.total(), 0)
}

// A bridge brings someone else's io.Copy to this package.
type bridge struct{ *countedWriter }

func (b bridge) ReadFrom(r io.Reader) (int64, error) { return zerocopy.Copy(b.countedWriter, r) }

func TestSeesTheEndThatAWriteToPassesOn(t *testing.T) {
	for _, from := range kinds {
		file, finish := sink(t, "file")
		dst := &countedWriter{w: file}
		must(io.Copy(bridge{dst}, ready(t, from)))
		sameBytes(t, finish(), backlog)
		usedKernel(t, &dst.tally, true)
	}
}

// A spare has its opt-in method from a field that is nil, and that Read never uses.
type spare struct {
	*countedReader
	r io.Reader
}

func (s spare) Read(p []byte) (int, error) { return s.r.Read(p) }

// A knot names itself as what lies beneath.
type knot struct{ io.Reader }

func (k *knot) ZeroCopySource() (any, io.Reader, func(int64)) { return k, k, nil }

// A guesser names a nil pointer, as what is left of a failed type assertion.
type guesser struct {
	io.Reader
	raw *net.TCPConn
}

func (g guesser) ZeroCopySource() (any, io.Reader, func(int64)) { return g, g.raw, nil }

func TestAPromotedOptInIsNone(t *testing.T) {
	inner := &countedReader{r: ready(t, "file")}
	file, finish := sink(t, "file")
	must(zerocopy.Copy(&countedWriter{w: file}, inverter{inner}))
	sameBytes(t, finish(), drain(inverter{&countedReader{r: bytes.NewReader(backlog)}}))
	usedKernel(t, &inner.tally, false)
}

func TestSeesThroughNopCloser(t *testing.T) {
	for _, from := range kinds {
		for _, src := range []io.Reader{ready(t, from), io.LimitReader(ready(t, from), mib)} {
			file, finish := sink(t, "file")
			dst := &countedWriter{w: file}
			must(zerocopy.Copy(dst, io.NopCloser(src)))
			sameBytes(t, finish(), backlog)
			usedKernel(t, &dst.tally, true)
		}
	}
	file, _ := sink(t, "file")
	own := io.NopCloser(ownWriteTo{&countedReader{r: ready(t, "file")}})
	equal(t, "result of WriteTo", must(zerocopy.Copy(&countedWriter{w: file}, own)), 7)
}

func TestSurvivesOddOptIns(t *testing.T) {
	for _, src := range []io.Reader{spare{r: ready(t, "file")}, &knot{ready(t, "file")}, guesser{Reader: ready(t, "file")}} {
		file, finish := sink(t, "file")
		dst := &countedWriter{w: file}
		must(zerocopy.Copy(dst, src))
		sameBytes(t, finish(), backlog)
		usedKernel(t, &dst.tally, false)
	}
}

func TestPassesOnTheWrappersPanic(t *testing.T) {
	for name, arm := range map[string]func(*tally){
		"asked": func(c *tally) { c.onAsk = func() { panic("asked") } },
		"told":  func(c *tally) { c.onMoved = func(int64) { panic("told") } },
	} {
		src := &countedReader{r: ready(t, "tcp")}
		arm(&src.tally)
		dst, _ := sink(t, "file")
		pipes := descriptors("pipe:")
		func() {
			defer func() { equal(t, "panic", recover(), any(name)) }()
			_, _ = zerocopy.Copy(dst, src)
		}()
		equal(t, "a pipe is left open", descriptors("pipe:") > pipes, false)
	}
}

func TestHoldsNoPipeWhileItWaits(t *testing.T) {
	src := &countedReader{r: ready(t, "tcp")}
	file, _ := sink(t, "file")
	dst := &countedWriter{w: file}
	pipes := descriptors("pipe:")
	src.beforeCall = func() error {
		equal(t, "a pipe is open", descriptors("pipe:") > pipes, false)
		return nil
	}
	dst.beforeCall = src.beforeCall
	must(zerocopy.Copy(dst, src))
	usedKernel(t, &src.tally, true)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A liar has a Write that breaks the rules of io.Writer, over an end that looks fit for the kernel.
type liar struct {
	writerFunc
	end io.Writer
}

func (l liar) ZeroCopyDestination() (any, io.Writer, func(int64)) { return l, l.end, nil }

func TestJudgesWritesAsIOCopyDoes(t *testing.T) {
	end, _ := sink(t, "file")
	for _, n := range []int{-1, 0, 5, mib} {
		for _, fault := range []error{nil, io.EOF, errQuota} {
			for _, from := range kinds {
				dst := liar{func([]byte) (int, error) { return n, fault }, end}
				want, wantErr := io.Copy(dst, ready(t, from))
				got, err := zerocopy.Copy(dst, ready(t, from))
				equal(t, "result", got, want)
				equal(t, "error", shape(err), shape(wantErr))
			}
		}
	}
}

func TestCopyBufferPanicsOnAnEmptyBuffer(t *testing.T) {
	defer func() { equal(t, "panic", recover(), any("empty buffer in CopyBuffer")) }()
	dst, _ := sink(t, "file")
	_, _ = zerocopy.CopyBuffer(dst, &countedReader{r: ready(t, "file")}, []byte{})
}

func TestMoveNeverWaitsOrFails(t *testing.T) {
	quiet, _ := connect(t, "tcp")
	closed, _ := queued(t, "tcp", backlog)
	closed.Close()
	expired, _ := queued(t, "tcp", backlog)
	check(expired.SetDeadline(time.Now()))
	file, _ := sink(t, "file")
	for _, src := range []io.Reader{quiet, closed, expired, fileOf(t, nil), (*os.File)(nil), new(net.TCPConn), strings.NewReader("text"), nil} {
		equal(t, "result", must(zerocopy.Move(file, src)), 0)
	}
	for _, dst := range []io.Writer{closed, expired, fileOf(t, nil), new(bytes.Buffer), nil} {
		src := fileOf(t, backlog)
		equal(t, "result", must(zerocopy.Move(dst, src)), 0)
		sameBytes(t, drain(src), backlog)
	}
}

func TestLimitWriter(t *testing.T) {
	var b bytes.Buffer
	w := zerocopy.LimitWriter(&b, 5)
	equal(t, "result", must(w.Write([]byte("abc"))), 3)
	for _, want := range []int{2, 0} {
		n, err := w.Write([]byte("def"))
		equal(t, "result", n, want)
		equal(t, "error", err, io.ErrShortWrite)
	}
	equal(t, "bytes", b.String(), "abcde")
}

// A sizes is a reader that lists the count of each call and each piece of a move.
type sizes struct {
	r    io.Reader
	list []int64
}

func (s *sizes) add(n int64) { s.list = append(s.list, n) }

func (s *sizes) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	if n > 0 {
		s.add(int64(n))
	}
	return n, err
}

func (s *sizes) ZeroCopySource() (any, io.Reader, func(int64)) { return s, s.r, s.add }

// A wrapper that prints its progress then prints the same.
func TestAFileIsCutWhereReadWouldCutIt(t *testing.T) {
	payload := make([]byte, 9*mib+5)
	var lists [2][]int64
	for i, copyFunc := range []func(io.Writer, io.Reader) (int64, error){io.Copy, zerocopy.Copy} {
		src := &sizes{r: fileOf(t, payload)}
		dst, _ := sink(t, "file")
		must(copyFunc(dst, src))
		lists[i] = src.list
	}
	if !slices.Equal(lists[0], lists[1]) {
		t.Errorf("io.Copy has the counts %v, and Copy %v", lists[0], lists[1])
	}
}
