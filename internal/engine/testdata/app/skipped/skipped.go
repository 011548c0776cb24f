// Package skipped has fast paths that leave out some work of a Read or Write, each beside one that does not.
package skipped

import (
	"io"
	"net"
	"net/http"
	"time"
)

type idle struct {
	c     *net.TCPConn
	timer *time.Timer
}

func (i *idle) Read(p []byte) (int, error) {
	i.timer.Reset(time.Minute)
	return i.c.Read(p)
}

func (i *idle) WriteTo(w io.Writer) (int64, error) { // want `bypass: .*during a copy it never resets a timer`
	return io.Copy(w, i.c)
}

type paused struct {
	c     *net.TCPConn
	timer *time.Timer
}

func (i *paused) Read(p []byte) (int, error) {
	i.timer.Reset(time.Minute)
	return i.c.Read(p)
}

func (i *paused) WriteTo(w io.Writer) (int64, error) {
	i.timer.Stop()
	return io.Copy(w, i.c)
}

type timed struct {
	c    *net.TCPConn
	Sent int64
}

func (t *timed) Write(p []byte) (int, error) {
	t.c.SetWriteDeadline(time.Now().Add(time.Minute))
	n, err := t.c.Write(p)
	t.Sent += int64(n)
	return n, err
}

func (t *timed) ReadFrom(r io.Reader) (int64, error) { // want `bypass: .*during a copy it never sets a deadline`
	n, err := t.c.ReadFrom(r)
	t.Sent += n
	return n, err
}

type choosing struct {
	c       *net.TCPConn
	Timeout time.Duration
}

func (t *choosing) Write(p []byte) (int, error) {
	if t.Timeout > 0 {
		t.c.SetWriteDeadline(time.Now().Add(t.Timeout))
	}
	return t.c.Write(p)
}

func (t *choosing) ReadFrom(r io.Reader) (int64, error) {
	if t.Timeout > 0 {
		return io.Copy(struct{ io.Writer }{t}, r)
	}
	return t.c.ReadFrom(r)
}

type untagged struct{ http.ResponseWriter }

func (u *untagged) Write(p []byte) (int, error) {
	u.Header().Del("etag")
	return u.ResponseWriter.Write(p)
}

func (u *untagged) ReadFrom(r io.Reader) (int64, error) { // want `bypass: .*the header keeps its Etag`
	return io.Copy(u.ResponseWriter, r)
}

type alike struct{ http.ResponseWriter }

func (a *alike) Write(p []byte) (int, error) {
	a.Header().Del("Etag")
	return a.ResponseWriter.Write(p)
}

func (a *alike) ReadFrom(r io.Reader) (int64, error) {
	delete(a.Header(), "Etag")
	return io.Copy(a.ResponseWriter, r)
}

type hooked struct {
	http.ResponseWriter
	After []func()
}

func (h *hooked) Write(p []byte) (int, error) {
	n, err := h.ResponseWriter.Write(p)
	for _, hook := range h.After {
		hook()
	}
	return n, err
}

func (h *hooked) ReadFrom(r io.Reader) (int64, error) { // want `bypass: .*it never calls After`
	return io.Copy(h.ResponseWriter, r)
}

type faithful struct {
	http.ResponseWriter
	After func()
}

func (f *faithful) Write(p []byte) (int, error) {
	defer f.After()
	return f.ResponseWriter.Write(p)
}

func (f *faithful) ReadFrom(r io.Reader) (int64, error) {
	defer f.After()
	return io.Copy(f.ResponseWriter, r)
}
