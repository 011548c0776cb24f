package pool

import (
	"net"
)

type Pool struct {
	idle chan net.Conn
	dial func() (net.Conn, error)
}

type lease struct {
	net.Conn
	p *Pool
}

func (l *lease) Close() error                 { l.p.idle <- l.Conn; return nil }
func New(dial func() (net.Conn, error)) *Pool { return &Pool{make(chan net.Conn, 4), dial} }
func (p *Pool) Get() (net.Conn, error) {
	select {
	case c := <-p.idle:
		return &lease{c, p}, nil
	default:
	}
	c, err := p.dial()
	if err != nil {
		return nil, err
	}
	return &lease{c, p}, nil // want `hidden: \*pool.lease has no ReadFrom.*sendfile`
}

func (p *Pool) Drain() {
	for len(p.idle) > 0 {
		(<-p.idle).Close()
	}
}
