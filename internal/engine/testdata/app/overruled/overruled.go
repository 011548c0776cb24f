// Package overruled has wrappers that the graph supplies with any rate, and that a run follows with the real one.
package overruled

import (
	"io"
	"net"
	"os"
	"time"
)

type paced struct {
	r    io.Reader
	rate int
}

func (p *paced) Read(b []byte) (int, error) {
	time.Sleep(time.Second / time.Duration(p.rate))
	return p.r.Read(b)
}

func pace(r io.Reader, rate int) io.Reader {
	if rate <= 0 {
		return r
	}
	return &paced{r, rate}
}

type file struct{ io.Reader }

func gated(r io.Reader, rate int) io.Reader { return &file{pace(r, rate)} }

func always(r io.Reader, rate int) io.Reader {
	return &file{pace(r, rate)} // want `hidden: \*file has no WriteTo`
}

var lastGated, lastAlways io.Reader

func Gated(conn *net.TCPConn, rate int) {
	if f, _ := os.Open("big"); rate > 0 {
		lastGated = gated(f, rate)
		send(conn, lastGated)
	}
}

func Always(conn *net.TCPConn, rate int) {
	f, _ := os.Open("big")
	lastAlways = always(f, rate)
	send(conn, lastAlways)
}

func Again(conn *net.TCPConn) {
	send(conn, lastGated)
	send(conn, lastAlways)
}

func send(conn *net.TCPConn, r io.Reader) { io.Copy(conn, r) }

type tagged struct{ io.Reader }

type outer struct{ io.Reader }

var lastTagged io.Reader

func open() *os.File {
	f, _ := os.Open("big")
	return f
}

func Tag() { lastTagged = tagged{open()} } // want `hidden: tagged has no WriteTo`

// A run follows the file through outer only where it is paced, and that says nothing of tagged.
func Either(conn *net.TCPConn, slow bool) {
	r := lastTagged
	if slow {
		r = &paced{open(), 1}
	}
	io.Copy(conn, outer{r}) // want `hidden: outer has no WriteTo`
}
