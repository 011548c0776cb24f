// Package lsp is a language server that runs beside gopls, which cannot load
// another analyzer. It gives findings, quick fixes, and the explanation of a
// copy on hover.
//
// Messages are handled in order, and only record the editor's text. One
// goroutine analyses the newest snapshot of that text; a newer one cancels it.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"golang.org/x/tools/go/analysis"
)

// typingPause is how long the text must rest before it is analysed.
const typingPause = 100 * time.Millisecond

// Serve speaks the protocol until the editor says to exit or closes in. It sets
// the flags of a from the editor's options.
func Serve(ctx context.Context, in io.Reader, out io.Writer, a *analysis.Analyzer) error {
	return serve(ctx, in, out, a, typingPause)
}

func serve(ctx context.Context, in io.Reader, out io.Writer, a *analysis.Analyzer, pause time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := jsonrpc2.NewConn(tolerant{jsonrpc2.NewStream(pipe{in, out})}, jsonrpc2.WithCodec(codec{}))
	s := newServer(ctx, protocol.ClientDispatcher(conn), a, pause)
	conn.Go(ctx, s.guard(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	select {
	case <-conn.Done():
		return conn.Err()
	case <-s.exit:
		if s.state() != stopped {
			return errors.New("the editor sent exit before shutdown")
		}
		return nil
	}
}

// guard keeps the order that the protocol sets, and keeps the connection alive:
// the library would close it after a panic or a notification's error.
func (s *server) guard(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if p := recover(); p != nil {
				err = jsonrpc2.Errorf(jsonrpc2.InternalError, "%v", p)
			}
			if errors.Is(err, jsonrpc2.ErrParse) { // the message itself did parse
				err = jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
			}
			if err != nil && !req.IsCall() {
				s.log(fmt.Sprintf("ignored %s: %v", req.Method(), err))
				err = nil
			}
		}()
		switch method, state := req.Method(), s.state(); {
		case method == protocol.MethodExit:
		case state == starting && method != protocol.MethodInitialize:
			return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
		case state == running && method == protocol.MethodInitialize:
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "already initialized")
		case state == stopped:
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "shut down")
		}
		// The library recycles ctx on return, while a context derived from it
		// may still be watching it from another goroutine.
		return next(context.WithoutCancel(ctx), req)
	}
}

// tolerant is a stream that answers a malformed message with an error and reads
// on, where the library's would end the connection.
type tolerant struct{ jsonrpc2.Stream }

func (t tolerant) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		msg, n, err := t.Stream.Read(ctx)
		var malformed *jsonrpc2.Error
		if errors.Is(err, jsonrpc2.ErrInvalidHeader) {
			malformed = jsonrpc2.NewError(jsonrpc2.ParseError, err.Error())
		} else if !errors.As(err, &malformed) {
			return msg, n, err
		}
		if _, err := t.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, malformed)); err != nil {
			return nil, 0, err
		}
	}
}

// codec encodes the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// pipe joins two streams that the caller owns.
type pipe struct {
	io.Reader
	io.Writer
}

func (pipe) Close() error { return nil }
