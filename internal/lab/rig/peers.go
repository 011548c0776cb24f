package rig

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// peers are the files and the receiving peers of one run.
type peers struct {
	env     Env
	payload payload
	sinks   []*sink
	web     *httptest.Server
	ports   []io.Closer

	mu        sync.Mutex
	delivered []Delivery
}

func startPeers(o *origin) (*peers, error) {
	dir, err := os.MkdirTemp(o.dir, "")
	if err != nil {
		return nil, err
	}
	p := &peers{payload: o.payload, env: Env{
		Dir:        dir,
		File:       filepath.Join(dir, payloadName),
		Size:       int64(len(o.payload)),
		Out:        filepath.Join(dir, "out.bin"),
		Source:     o.tcp,
		UnixSource: o.unix,
	}}
	p.web = httptest.NewServer(p)
	p.env.URL = p.web.URL
	err = errors.Join(
		os.WriteFile(p.env.File, o.payload, 0o644),
		p.addSink(&p.env.Sink, "tcp", anyPort, nil),
		p.addSink(&p.env.TLSSink, "tcp", anyPort, o.tls),
		p.addSink(&p.env.UnixSink, "unix", filepath.Join(dir, "sink"), nil),
		p.addPort(&p.env.Pull),
		p.addPort(&p.env.Push),
		p.addPort(&p.env.HTTP),
	)
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

func (p *peers) addPort(addr *string) error {
	reserved, reservation, err := reservePort()
	if err == nil {
		*addr, p.ports = reserved, append(p.ports, reservation)
	}
	return err
}

func (p *peers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(p.payload))
	} else {
		p.record("upload", p.drain(r.Body))
	}
}

// drain reads a stream to its end. One that breaks off shows by its length.
func (p *peers) drain(r io.Reader) []byte {
	var stream bytes.Buffer
	if n, _ := io.CopyN(&stream, r, bytes.MinRead); n == bytes.MinRead {
		stream.Grow(len(p.payload) + 2*bytes.MinRead) // most likely this is the payload
		_, _ = stream.ReadFrom(r)
	}
	return stream.Bytes()
}

func (p *peers) record(to string, stream []byte) {
	d := p.payload.describe(to, stream)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delivered = append(p.delivered, d)
}

// collect returns all that a program delivered, once it has exited.
func (p *peers) collect() ([]Delivery, error) {
	for _, s := range p.sinks {
		if err := s.settle(); err != nil {
			return nil, err
		}
	}
	p.web.Close()
	if out, err := os.ReadFile(p.env.Out); err == nil {
		p.record("file", out)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.SortFunc(p.delivered, func(a, b Delivery) int {
		return cmp.Or(cmp.Compare(a.To, b.To), bytes.Compare(a.Digest[:], b.Digest[:]))
	})
	return p.delivered, nil
}

func (p *peers) stop() {
	for _, s := range p.sinks {
		s.listener.Close()
	}
	for _, port := range p.ports {
		port.Close()
	}
	p.web.Close()
	os.RemoveAll(p.env.Dir)
}

// A sink records what each of its clients sends.
type sink struct {
	listener net.Listener
	secure   bool
	marked   chan struct{} // closed when endMark has come
	reading  sync.WaitGroup
}

// endMark is what the last client of a sink sends.
const endMark = "the program has exited"

func (p *peers) addSink(addr *string, network, address string, config *tls.Config) error {
	ln, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	*addr = ln.Addr().String()
	if config != nil {
		ln = tls.NewListener(ln, config)
	}
	s := &sink{listener: ln, secure: config != nil, marked: make(chan struct{})}
	p.sinks = append(p.sinks, s)
	s.reading.Go(func() {
		for {
			conn, err := ln.Accept()
			if err != nil {
				return
			}
			s.reading.Go(func() {
				defer conn.Close()
				if stream := p.drain(conn); string(stream) == endMark {
					close(s.marked)
				} else {
					p.record("sink", stream)
				}
			})
		}
	})
	return nil
}

// settle waits until all that was sent to the sink is recorded. A program can
// send and exit before it is accepted, so one more client queues up behind it.
func (s *sink) settle() error {
	if !s.secure { // a handshake has waited for Accept already
		conn, err := net.Dial(s.listener.Addr().Network(), s.listener.Addr().String())
		if err != nil {
			return err
		}
		_, err = io.WriteString(conn, endMark)
		if err := errors.Join(err, conn.Close()); err != nil {
			return err
		}
		select {
		case <-s.marked:
		case <-time.After(timeout):
			return errors.New("a sink has stopped accepting")
		}
	}
	s.listener.Close()
	s.reading.Wait()
	return nil
}
