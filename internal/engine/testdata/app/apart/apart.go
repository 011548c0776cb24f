// Package apart has values and calls that the value graph merges. A wrapper is blamed only where it gets.
package apart

import (
	"io"
	"net/http"
	"os"
	"strings"
)

type ticker struct{ io.Reader }

type screen interface{ follow(io.Reader) io.Reader }

type terminal struct{}

func (terminal) follow(r io.Reader) io.Reader { return ticker{r} }

type job struct{ shown screen }

func NewJob() any { return &job{terminal{}} }

func (j *job) Note(text string) {
	out, _ := os.Create("note")
	io.Copy(out, j.shown.follow(strings.NewReader(text)))
}

func (j *job) Skim() {
	f, _ := os.Open("big")
	io.Copy(io.Discard, j.shown.follow(f))
}

type source interface{ get() io.ReadSeeker }

type text string

func (t text) get() io.ReadSeeker { return strings.NewReader(string(t)) }

type path string

func (p path) get() io.ReadSeeker {
	f, _ := os.Open(string(p))
	return f
}

type page struct{ from source }

func (p *page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var zero os.FileInfo
	http.ServeContent(w, r, "", zero.ModTime(), p.from.get())
}

type audited struct{ http.ResponseWriter }

var health http.Handler = &page{text("ok")}

type shelf struct{ from source }

func (s *shelf) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var zero os.FileInfo
	http.ServeContent(w, r, "", zero.ModTime(), s.from.get())
}

var shelves = map[string]http.Handler{}

// AddShelf leaves a handler for later. It gets only the writers that are passed to what the map holds.
func AddShelf(name string) { shelves[name] = &shelf{path(name)} }

func Serve() {
	http.HandleFunc("/shelf", func(w http.ResponseWriter, r *http.Request) { shelves[r.Host].ServeHTTP(w, r) })
	http.HandleFunc("/index", func(w http.ResponseWriter, r *http.Request) { (&shelf{text("index")}).ServeHTTP(audited{w}, r) })
	http.HandleFunc("/health", func(w http.ResponseWriter, r *http.Request) { health.ServeHTTP(audited{w}, r) })
	http.Handle("/big", &page{path("big")})
	http.ListenAndServe("", nil)
}
