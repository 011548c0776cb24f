// Package variants picks a writer's type from a table, by the methods of the writer beneath it.
package variants

import (
	"io"
	"net/http"
	"strings"
)

type (
	base       struct{ http.ResponseWriter }
	forwarding struct{ *base }
)

func (f forwarding) ReadFrom(r io.Reader) (int64, error) {
	return f.ResponseWriter.(io.ReaderFrom).ReadFrom(r)
}

var table = make([]func(*base) http.ResponseWriter, 8)

func init() {
	table[0] = func(b *base) http.ResponseWriter {
		return struct {
			*base
		}{b}
	}
	table[1] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			io.ReaderFrom
		}{b, forwarding{b}}
	}
	table[2] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			http.Flusher
		}{b, nil}
	}
	table[3] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			io.ReaderFrom
			http.Flusher
		}{b, forwarding{b}, nil}
	}
	table[4] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			http.Pusher
		}{b, nil}
	}
	table[5] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			io.ReaderFrom
			http.Pusher
		}{b, forwarding{b}, nil}
	}
	table[6] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			http.Flusher
			http.Pusher
		}{b, nil, nil}
	}
	table[7] = func(b *base) http.ResponseWriter {
		return struct {
			*base
			io.ReaderFrom
			http.Flusher
			http.Pusher
		}{b, forwarding{b}, nil, nil}
	}
}

func measured(w http.ResponseWriter) http.ResponseWriter {
	id := 0
	if _, ok := w.(io.ReaderFrom); ok {
		id += 1
	}
	if _, ok := w.(http.Flusher); ok {
		id += 2
	}
	if _, ok := w.(http.Pusher); ok {
		id += 4
	}
	return table[id](&base{w})
}

type (
	apiLog  struct{ http.ResponseWriter }
	fileLog struct{ http.ResponseWriter }
)

func Serve() {
	http.ListenAndServe("", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Host {
		case "api":
			io.Copy(measured(apiLog{w}), strings.NewReader("{}"))
		case "logged":
			http.ServeFile(measured(fileLog{w}), r, "big") // want `hidden: fileLog has no ReadFrom`
		default:
			http.ServeFile(measured(w), r, "big")
		}
	}))
}
