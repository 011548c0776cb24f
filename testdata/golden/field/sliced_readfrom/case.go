// Package slicedreadfrom sends a body in slices to renew the deadline. The
// file server has already put one limit on the file, CopyN adds a second, and
// sendfile sees through only one.
//
//golden:kernel=none
package slicedreadfrom

import (
	"io"
	"net"
	"net/http"
	"time"

	"golden/rig"
)

const slice = 1 << 20

// patientConn gives the peer a minute for each slice of a body.
type patientConn struct{ net.Conn }

func (c patientConn) ReadFrom(src io.Reader) (total int64, err error) {
	for err == nil {
		c.SetWriteDeadline(time.Now().Add(time.Minute))
		var n int64
		n, err = io.CopyN(c.Conn, src, slice)
		total += n
	}
	if err == io.EOF {
		err = nil
	}
	return total, err
}

type patientListener struct{ net.Listener }

func (l patientListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return patientConn{c}, nil // want `hidden: the ReadFrom method of patientConn keeps.*sendfile`
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.HTTP)
	if err != nil {
		return err
	}
	return http.Serve(patientListener{ln}, http.FileServer(http.Dir(e.Dir)))
}
