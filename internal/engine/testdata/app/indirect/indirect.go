// Package indirect reaches the standard library through interfaces, function values and another package.
package indirect

import (
	"io"
	"net"
	"net/http"
	"os"

	"example.com/app/indirect/books"
)

type doer interface {
	Do(*http.Request) (*http.Response, error)
}

func upload(client doer) {
	f, _ := os.Open("big")
	req, _ := http.NewRequest("PUT", "http://localhost/", f)
	client.Do(req) // want `chunked: the request has no ContentLength`
}

func uploadByDefault() { upload(http.DefaultClient) }

type measuring struct{ size int64 }

func (m measuring) Do(req *http.Request) (*http.Response, error) {
	req.ContentLength = m.size
	return http.DefaultClient.Do(req)
}

func uploadMeasured(size int64) {
	var client doer = measuring{size}
	f, _ := os.Open("big")
	req, _ := http.NewRequest("PUT", "http://localhost/", f)
	client.Do(req)
}

type plain struct{ io.Reader }

func methodValue(c *net.TCPConn) {
	f, _ := os.Open("big")
	send := c.ReadFrom
	send(plain{f}) // want `hidden: plain has no WriteTo`
}

var open = os.OpenFile

func openerInVariable() {
	f, _ := os.Open("big")
	out, _ := open("copy", os.O_WRONLY|os.O_CREATE, 0o600)
	io.Copy(out, plain{f}) // want `hidden: plain has no WriteTo`
	log, _ := open("log", os.O_WRONLY|os.O_APPEND, 0o600)
	io.Copy(log, plain{f})
}

type counted struct {
	r io.Reader
	n int
}

func (c *counted) Read(p []byte) (int, error) { return books.Read(c.r, p, &c.n) }

type masked struct{ w io.Writer }

func (m masked) Write(p []byte) (int, error) { return books.Mask(m.w, p) }

func helpers() {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	io.Copy(out, &counted{r: f}) // want `hidden: \*counted has no WriteTo`
	io.Copy(masked{out}, f)
}
