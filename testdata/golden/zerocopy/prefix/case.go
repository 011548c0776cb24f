// Package prefix gives no stream while it has a prefix left to serve.
//
//golden:kernel=splice
package prefix

import (
	"fmt"
	"io"
	"net"

	"golden/internal/zerocopy"
	"golden/rig"
)

type sniffed struct {
	net.Conn
	head []byte
}

func (s *sniffed) Read(p []byte) (int, error) {
	if len(s.head) > 0 {
		n := copy(p, s.head)
		s.head = s.head[n:]
		return n, nil
	}
	return s.Conn.Read(p)
}

func (s *sniffed) ZeroCopySource() (any, io.Reader, func(int64)) {
	if len(s.head) > 0 {
		return s, nil, nil
	}
	return s, s.Conn, nil
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	head := make([]byte, 16)
	if _, err := io.ReadFull(src, head); err != nil {
		return err
	}
	//zcvet:require
	n, err := zerocopy.Copy(dst, &sniffed{src, head})
	fmt.Println(n)
	return err
}
