//go:build go1.22

package zerocopy

import (
	"io"
	"net"
	"net/http"
	"os"
	"reflect"
)

// Reply returns w with a ReadFrom that is [Copy], for [http.ServeFile] and
// [http.ServeContent], which make their own call of io.CopyN.
//
// A file then goes by sendfile if w is the HTTP/1 writer of net/http, beneath
// any number of [Destination]s; the connection is a bare [net.TCPConn]; and
// the declared Content-Length is what the source has to give.
//
// The result has no other optional method. [http.ResponseController] finds
// those of w.
func Reply(w http.ResponseWriter) http.ResponseWriter { return reply{w} }

// Handler returns a handler that calls h with a [Reply]. It is meant for
// [http.FileServer].
func Handler(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(Reply(w), r)
	})
}

type reply struct{ http.ResponseWriter }

func (r reply) ReadFrom(src io.Reader) (int64, error) { return Copy(r.ResponseWriter, src) }
func (r reply) Unwrap() http.ResponseWriter           { return r.ResponseWriter }

func (r reply) ZeroCopyDestination() (self any, beneath io.Writer, moved func(int64)) {
	return r, r.ResponseWriter, nil
}

// isResponse reports whether w is the HTTP/1 writer of net/http.
func isResponse(w any) bool {
	t := reflect.TypeOf(w)
	if t == nil || t.Kind() != reflect.Pointer {
		return false
	}
	return t.Elem().Name() == "response" && t.Elem().PkgPath() == "net/http"
}

// inspect returns the connection of a response, and how much of its declared
// length is unwritten, which is negative if none is declared yet.
//
// A response's ReadFrom waits for a slow client, past the wrappers' deadlines,
// and up to Go 1.26 it overruns the declared length. It is safe only for bytes
// that are owed and that the socket has room for, and net/http has no API that
// tells either. So this reads four private fields, and changes none. If they
// are not as expected, conn is nil and the reply goes through Write.
func inspect(response any) (conn *net.TCPConn, owed int64) {
	declared := field(reflect.ValueOf(response), "contentLength")
	written := field(reflect.ValueOf(response), "written")
	rwc := field(field(reflect.ValueOf(response), "conn"), "rwc")
	method := field(field(reflect.ValueOf(response), "req"), "Method")
	if method.Kind() != reflect.String || method.String() == http.MethodHead {
		return nil, 0 // Write drops the body, but the ReadFrom of Go 1.22 would send it
	}
	if !declared.CanInt() || !written.CanInt() {
		return nil, 0
	}
	if rwc.Kind() != reflect.Interface || rwc.IsNil() {
		return nil, 0
	}
	if rwc.Elem().Type() != reflect.TypeOf(conn) {
		return nil, 0 // TLS, or the wrapper of some listener
	}
	return (*net.TCPConn)(rwc.Elem().UnsafePointer()), declared.Int() - written.Int()
}

// field returns a field of the struct that p points to, or the zero Value.
func field(p reflect.Value, name string) reflect.Value {
	if p.Kind() != reflect.Pointer || p.Elem().Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return p.Elem().FieldByName(name)
}

// mayServe reports whether the source may come to reach a response by sendfile.
func mayServe(response any, from stack) bool {
	_, isFile := from.end.(*os.File)
	conn, _ := inspect(response)
	return conn != nil && (isFile || from.end == nil)
}

// copyToResponse is the copy to a response with no wrapper. There io.Copy uses
// ReadFrom, which differs from Write in when it flushes, in its errors, and in
// what it does with a file that has outgrown the declared length.
func copyToResponse(dst io.Writer, src io.Reader) (written int64, err error) {
	var tries backoff
	for {
		turn := &io.LimitedReader{R: src, N: bufferSize}
		n, err := io.Copy(dst, turn)
		written += n
		if err != nil || turn.N > 0 {
			return written, err
		}
		if _, owed := inspect(dst); owed <= bufferSize || !canHelp(dst, src) {
			n, err = io.Copy(dst, src)
			return written + n, err
		}
		n, _ = tries.burst(dst, src, written) // only a socket as the source leaves bytes over
		written += n
	}
}
