// Package options has one function for each thing that an option turns on or off.
package options

import (
	"crypto/sha256"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

type plain struct{ io.Reader }

func ends() (net.Conn, *os.File) {
	conn, _ := net.Dial("tcp", "127.0.0.1:9")
	f, _ := os.Open("big")
	return conn, f
}

func Proven() {
	conn, f := ends()
	io.Copy(conn, plain{f}) // want `hidden: plain has no WriteTo.*sendfile`
}

func Open(conn net.Conn) {
	_, f := ends()
	io.Copy(conn, plain{f}) // want `hidden: plain has no WriteTo.*sendfile, if the destination`
}

func Loop() {
	conn, f := ends()
	buf := make([]byte, 32<<10)
	for { // want `loop: .*sendfile`
		n, err := f.Read(buf)
		if _, werr := conn.Write(buf[:n]); err != nil || werr != nil {
			return
		}
	}
}

type recorder struct{ http.ResponseWriter }

func Served() {
	http.ListenAndServe("127.0.0.1:0", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(&recorder{w}, r, "big") // want `hidden: \*recorder has no ReadFrom.*sendfile over plaintext HTTP/1`
	}))
}

func Chunked() {
	http.ListenAndServe("127.0.0.1:0", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, f := ends()
		io.Copy(w, f) // want `chunked: .*no Content-Length.*sendfile`
	}))
}

func Hashed() []byte {
	conn, f := ends()
	sum := sha256.New()
	io.Copy(conn, io.TeeReader(f, sum))
	return sum.Sum(nil)
}

type patient struct{ net.Conn }

func (c patient) Write(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return c.Conn.Write(p)
}

func Paced() {
	conn, f := ends()
	io.Copy(patient{conn}, f)
}

func Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(&recorder{w}, r) })
}

type forwarder struct{ io.Writer }

func (f forwarder) ReadFrom(r io.Reader) (int64, error) { return io.Copy(f.Writer, r) }

// Forwarded keeps sendfile from Go 1.25 on.
func Forwarded() {
	conn, f := ends()
	io.Copy(forwarder{conn}, f)
}
