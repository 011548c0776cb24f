// Package archive has a writer over a reply that is no middleware, and compresses on one of its branches.
package archive

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
)

type Entry struct {
	Raw bool
	to  io.Writer
}

func (e *Entry) Write(p []byte) (int, error) {
	if !e.Raw {
		return gzip.NewWriter(e.to).Write(p)
	}
	return e.to.Write(p)
}

func Send(w http.ResponseWriter, e Entry, size int64) {
	f, _ := os.Open("big")
	w.Header().Set("Content-Length", "1000000")
	e.to = w
	io.CopyN(&e, f, size)
}
