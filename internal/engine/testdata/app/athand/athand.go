// Package athand has calls out of sight before a copy. They can set its length only if they can get at the reply.
package athand

import (
	"context"
	"io"
	"net/http"
	"os"
)

var hook func(*job)

type key struct{}

type job struct {
	log    io.Writer
	header http.Header
	get    func() http.Header
	ctx    context.Context
	values []any
}

func unrelated(w http.ResponseWriter, r *http.Request) {
	hook(&job{log: os.Stderr})
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func inField(w http.ResponseWriter, r *http.Request) {
	hook(&job{log: w})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func header(w http.ResponseWriter, r *http.Request) {
	hook(&job{header: w.Header()})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func method(w http.ResponseWriter, r *http.Request) {
	hook(&job{get: w.Header})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func closure(w http.ResponseWriter, r *http.Request) {
	hook(&job{get: func() http.Header { return w.Header() }})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func inContext(w http.ResponseWriter, r *http.Request) {
	hook(&job{ctx: context.WithValue(r.Context(), key{}, w)})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func inSlice(w http.ResponseWriter, r *http.Request) {
	hook(&job{values: []any{w.Header()}})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func Serve(given func(*job)) {
	hook = given
	mux := http.NewServeMux()
	mux.HandleFunc("/a", header)
	mux.HandleFunc("/b", inField)
	mux.HandleFunc("/c", unrelated)
	mux.HandleFunc("/d", method)
	mux.HandleFunc("/e", closure)
	mux.HandleFunc("/f", inContext)
	mux.HandleFunc("/g", inSlice)
	http.ListenAndServe("", mux)
}
