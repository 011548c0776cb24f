package refserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// relayRaw splices whenever one side or both are TCP.
func relayRaw(dst, src net.Conn) error {
	_, err := io.Copy(dst, src)
	return err
}

// relayWrapped is the mistake: io.Copy cannot see the socket behind plainReader.
func relayWrapped(dst, src net.Conn) error {
	_, err := io.Copy(dst, plainReader{src})
	return err
}

// relayCounted keeps splice behind a wrapper, because that forwards WriteTo.
func (p *proxy) relayCounted(dst, src net.Conn) error {
	counter := &countingReader{r: src}
	_, err := io.Copy(dst, counter)
	p.logRelayed(dst, src, counter.n)
	return err
}

func (p *proxy) logRelayed(dst, src net.Conn, n int64) {
	if n > 0 {
		p.opts.Log.Printf("%v: relayed %d bytes to %v", src.RemoteAddr(), n, dst.RemoteAddr())
	}
}

// A relayFunc copies from src to dst until src ends.
type relayFunc func(dst, src net.Conn) error

type proxy struct {
	upstream Addr
	relay    relayFunc
	opts     Options
}

// NewProxy returns a server that connects each client to upstream, relays both
// ways, and passes on half-closes.
func NewProxy(mode Mode, upstream Addr, opts Options) (Server, error) {
	if err := checkMode(mode, ProxyModes); err != nil {
		return nil, err
	}
	p := &proxy{upstream: upstream, opts: opts.withDefaults()}
	switch mode {
	case Raw:
		p.relay = p.withTimeout(relayRaw)
	case Counted:
		p.relay = p.withTimeout(p.relayCounted)
	case Wrapped:
		p.relay = p.withTimeout(relayWrapped)
	case Metered:
		p.relay = p.relayMetered
	case ZeroCopy:
		p.relay = p.relayZeroCopy
	}
	return p, nil
}

func (p *proxy) Serve(ctx context.Context, ln net.Listener) error {
	return serveConns(ctx, ln, p.opts, p.handle)
}

func (p *proxy) handle(ctx context.Context, client net.Conn) error {
	dialer := net.Dialer{Timeout: p.opts.Timeout}
	upstream, err := dialer.DialContext(ctx, p.upstream.Network, p.upstream.Address)
	if err != nil {
		return err
	}
	defer upstream.Close()

	// The first failure ends both directions, and is the one worth reporting.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(ctx, func() { abort(client); abort(upstream) })()

	var directions sync.WaitGroup
	start := func(dst, src net.Conn) {
		directions.Go(func() {
			if err := p.relay(dst, src); err != nil {
				fail(err)
				return
			}
			_ = closeWrite(dst) // if dst has gone, the other direction finds out
		})
	}
	start(upstream, client)
	start(client, upstream)
	directions.Wait()
	if ctx.Err() != nil {
		abort(upstream) // before the deferred Close can pass for a clean end
	}
	return context.Cause(ctx)
}

// withTimeout makes relay give up on a dst that stops reading. A quiet src is no
// fault.
//
// A write that times out loses the bytes in flight, but a read does not. So the
// read deadline interrupts the copy, which then resumes, and the later write
// deadline is reached only by a copy too stuck to get back to reading.
func (p *proxy) withTimeout(relay relayFunc) relayFunc {
	return func(dst, src net.Conn) error {
		for {
			pause := time.Now().Add(p.opts.Timeout)
			giveUp := pause.Add(p.opts.Timeout)
			if err := cmp.Or(src.SetReadDeadline(pause), dst.SetWriteDeadline(giveUp)); err != nil {
				return err
			}
			err := relay(dst, src)
			if !errors.Is(err, os.ErrDeadlineExceeded) || !time.Now().Before(giveUp) {
				return err
			}
		}
	}
}
