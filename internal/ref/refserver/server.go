// Package refserver is the server behind zcref. It moves the same bytes in
// several ways, called modes, of which some let the kernel copy and some do not.
//
//	srv, err := refserver.NewFile(refserver.Raw, "movie.mp4", refserver.Options{})
//	...
//	err = srv.Serve(ctx, listener)
//
// Each mode is meant to be read, and copied, by itself. Under io.Copy, a wrapper
// for timeouts costs the kernel path, so most modes leave those to the code around
// the copy. [Metered] has such a wrapper, and [ZeroCopy] shows how to afford it.
package refserver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"sync"
	"time"
)

// Defaults for the zero [Options].
const (
	DefaultTimeout = time.Minute
	DefaultGrace   = 10 * time.Second
)

// Options configure a server. The zero value is ready to use.
type Options struct {
	// Timeout is how long a peer may refuse bytes before it is dropped.
	Timeout time.Duration
	// Grace is how long transfers may go on once Serve's context has ended.
	Grace time.Duration
	// Log gets failed connections and the counts of the modes that keep one.
	// Nil discards them.
	Log *log.Logger
	// Certificate is for mode TLS. Nil means a fresh self-signed one.
	Certificate *tls.Certificate
}

func (o Options) withDefaults() Options {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Grace = cmp.Or(o.Grace, DefaultGrace)
	if o.Log == nil {
		o.Log = log.New(io.Discard, "", 0)
	}
	return o
}

// A Server serves the clients of a listener.
type Server interface {
	// Serve runs until ctx ends. It then closes ln, gives the transfers under
	// way the grace period, cuts off the rest, and returns nil.
	Serve(ctx context.Context, ln net.Listener) error
}

// serveConns implements [Server.Serve] for a handler of connections. The
// handler's context ends, and its connection is closed, when the grace runs out.
func serveConns(ctx context.Context, ln net.Listener, opts Options, handle func(context.Context, net.Conn) error) error {
	defer ln.Close()
	defer context.AfterFunc(ctx, func() { ln.Close() })()

	graceCtx, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	var handlers sync.WaitGroup
	defer func() {
		defer time.AfterFunc(opts.Grace, cutOff).Stop()
		handlers.Wait()
	}()

	for {
		conn, err := ln.Accept()
		switch {
		case err == nil:
			handlers.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(graceCtx, func() { abort(conn) })()
				if err := handle(graceCtx, conn); err != nil {
					opts.Log.Printf("%v: %v", conn.RemoteAddr(), err)
					abort(conn)
				}
			})
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			// Most likely out of descriptors, which passes as clients leave.
			opts.Log.Print(err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// abort closes conn with a reset where the network has one, so that the peer
// cannot take a broken transfer for a whole one.
func abort(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // fails only if conn is closed already
	}
	conn.Close()
}

// closeWrite tells conn's peer that no more bytes will come.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}
