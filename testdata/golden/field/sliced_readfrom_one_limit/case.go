// Package slicedreadfromonelimit sends a body in slices to renew the
// deadline. It takes off a limit that the source already has and applies the
// smaller of the two, so sendfile is kept.
//
//golden:kernel=sendfile
package slicedreadfromonelimit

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
	outer, ok := src.(*io.LimitedReader)
	if !ok {
		outer = &io.LimitedReader{R: src, N: 1<<63 - 1}
	}
	for outer.N > 0 && err == nil {
		c.SetWriteDeadline(time.Now().Add(time.Minute))
		var n int64
		n, err = io.CopyN(c.Conn, outer.R, min(outer.N, slice))
		outer.N -= n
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
	return patientConn{c}, nil
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.HTTP)
	if err != nil {
		return err
	}
	return http.Serve(patientListener{ln}, http.FileServer(http.Dir(e.Dir)))
}
