// Package several brings in a dependency's wrappers on several lines, which the value graph does not tell apart.
package several

import (
	"io"
	"net"
	"net/http"
	"os"

	"example.com/kit"
)

var (
	writers = make(chan http.ResponseWriter)
	readers = make(chan io.Reader)
)

func status(w http.ResponseWriter, r *http.Request) { w.WriteHeader(http.StatusOK) }

func enqueue(w http.ResponseWriter, r *http.Request) { reply(<-writers, r); writers <- w }

func reply(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") }

func Serve() {
	wrap := kit.Plain()
	http.Handle("/status", wrap(http.HandlerFunc(status)))
	http.Handle("/big", wrap(http.HandlerFunc(enqueue))) // want `hidden: struct{ResponseWriter}`
	http.ListenAndServe("", nil)
}

func Load(f *os.File) ([]byte, error) { return io.ReadAll(kit.Meter(f)) }

func Send(conn *net.TCPConn, f *os.File) {
	r := kit.Meter(f) // want `hidden: \*kit.meter`
	send(conn, r)
	readers <- r
}

func Resend(conn *net.TCPConn) { send(conn, <-readers) }

func send(conn *net.TCPConn, r io.Reader) { io.Copy(conn, r) }
