// Package framing has replies whose length is set, or left out, in ways that a run does not follow exactly.
package framing

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
)

type action func(w http.ResponseWriter, r *http.Request, id string)

// A table is a router of the program's own, whose entries a run cannot pick.
type table struct{ plain, sized map[string]action }

var routes = &table{map[string]action{}, map[string]action{}}

func (t *table) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if do := t.plain[r.Host]; do != nil {
		do(w, r, r.FormValue("id"))
		return
	}
	w.Header().Set("Content-Length", r.FormValue("size"))
	t.sized[r.Host](w, r, r.FormValue("id"))
}

func init() {
	routes.plain["a"] = func(w http.ResponseWriter, _ *http.Request, id string) {
		f, _ := os.Open(id)
		io.Copy(w, f) // want `chunked: the reply has no Content-Length`
	}
	routes.sized["b"] = func(w http.ResponseWriter, _ *http.Request, id string) {
		f, _ := os.Open(id)
		io.Copy(w, f)
	}
}

func refusals(w http.ResponseWriter, r *http.Request) {
	is := func(key string) bool { return r.FormValue(key) != "" }
	if is("a") && is("b") || is("c") && is("d") {
		http.Error(w, "ab", 400)
		return
	}
	if is("e") && is("f") || is("g") && is("h") {
		w.WriteHeader(401)
		return
	}
	if is("i") && is("j") || is("k") && is("l") {
		http.NotFound(w, r)
		return
	}
	if is("m") && is("n") || is("o") && is("p") {
		w.WriteHeader(402)
		return
	}
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

type exchange struct{ w http.ResponseWriter }

type step interface{ apply(*exchange) }

type tag struct{}

func (tag) apply(x *exchange) { x.w.Header().Set("X-Tag", "1") }

type sizer interface{ size(*exchange) }

type fixed struct{}

func (fixed) size(x *exchange) { x.w.Header().Set("Content-Length", "70000") }

var (
	steps  = []step{tag{}}
	sizers = []sizer{fixed{}}
)

func afterOtherHeader(w http.ResponseWriter, r *http.Request) {
	steps[len(r.Host)].apply(&exchange{w})
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func afterSizer(w http.ResponseWriter, r *http.Request) {
	sizers[len(r.Host)].size(&exchange{w})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func admit(w http.ResponseWriter, r *http.Request) error {
	var err error
	if r.Host == "" {
		w.WriteHeader(http.StatusForbidden)
		err = errors.ErrUnsupported
	}
	return err
}

func afterAdmission(w http.ResponseWriter, r *http.Request) {
	if admit(w, r) != nil {
		return
	}
	http.SetCookie(w, new(http.Cookie))
	f, _ := os.Open("big")
	w.Header().Set("Content-Length", "70000")
	io.Copy(w, f)
}

func setOrClear(h http.Header, key, value string) {
	if value != "" {
		h.Set(key, value)
	}
}

func numberIsNeverEmpty(w http.ResponseWriter, r *http.Request) {
	f, _ := os.Open("big")
	setOrClear(w.Header(), "Content-Length", strconv.Itoa(len(r.Host)))
	io.Copy(w, f)
}

func numberByFmt(w http.ResponseWriter, r *http.Request) {
	f, _ := os.Open("big")
	setOrClear(w.Header(), "Content-Length", fmt.Sprint(len(r.Host)))
	io.Copy(w, f)
}

func statusFirst(w http.ResponseWriter, r *http.Request) {
	w.WriteHeader(http.StatusNotFound)
	http.ServeFile(w, r, "404.html") // want `chunked: the reply has no Content-Length`
}

func withHeaders(w http.ResponseWriter, more map[string]string) {
	for key, value := range more {
		w.Header().Set(key, value)
	}
}

func noFurtherHeaders(w http.ResponseWriter, r *http.Request) {
	withHeaders(w, nil)
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func furtherHeaders(w http.ResponseWriter, r *http.Request) {
	withHeaders(w, map[string]string{"Content-Length": "70000"})
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func headerOfRequest(w http.ResponseWriter, r *http.Request) {
	r.Header.Set(r.FormValue("key"), "seen")
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func encodedHasNoLength(w http.ResponseWriter, r *http.Request) {
	is := func(key string) bool { return r.FormValue(key) != "" }
	if is("a") && is("b") || is("c") && is("d") {
		w.WriteHeader(400)
		return
	}
	if is("e") && is("f") || is("g") && is("h") {
		w.WriteHeader(400)
		return
	}
	if is("i") && is("j") || is("k") && is("l") {
		w.WriteHeader(400)
		return
	}
	if is("m") && is("n") || is("o") && is("p") {
		w.WriteHeader(400)
		return
	}
	f, _ := os.Open("big")
	if is("zstd") {
		w.Header().Set("Content-Encoding", "zstd")
	} else {
		w.Header().Set("Content-Length", "70000")
	}
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func lengthBeforeRefusals(w http.ResponseWriter, r *http.Request) {
	is := func(key string) bool { return r.FormValue(key) != "" }
	if is("small") {
		w.Header().Set("Content-Length", "70000")
	} else {
		w.Header().Set("Content-Length", "90000")
	}
	if is("a") && is("b") || is("c") && is("d") {
		w.WriteHeader(400)
		return
	}
	if is("e") && is("f") || is("g") && is("h") {
		w.WriteHeader(400)
		return
	}
	if is("i") && is("j") || is("k") && is("l") {
		w.WriteHeader(400)
		return
	}
	if is("m") && is("n") || is("o") && is("p") {
		w.WriteHeader(400)
		return
	}
	f, _ := os.Open("big")
	io.Copy(w, f)
}

type replica interface{ notify(*exchange) }

type remote struct{ extra map[string]string }

func (p remote) notify(*exchange) { p.fill(http.Header{}) }

func (p remote) fill(h http.Header) {
	for key, value := range p.extra {
		h.Set(key, value)
	}
}

var replicas = []replica{remote{}}

func afterClientCall(w http.ResponseWriter, r *http.Request) {
	replicas[len(r.Host)].notify(&exchange{w})
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func afterPrefixedKeys(w http.ResponseWriter, r *http.Request) {
	for key := range r.Form {
		w.Header().Set("X-Meta-"+key, "1")
	}
	f, _ := os.Open("big")
	io.Copy(w, f) // want `chunked: the reply has no Content-Length`
}

func afterLikelyKey(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-"+r.Host, "70000")
	f, _ := os.Open("big")
	io.Copy(w, f)
}

func sizedIfAnyIsLeft(w http.ResponseWriter, r *http.Request) {
	f, _ := os.Open("big")
	offset, _ := f.Seek(0, io.SeekCurrent)
	if info, _ := f.Stat(); offset < info.Size() {
		w.Header().Set("Content-Length", strconv.FormatInt(info.Size()-offset, 10))
	}
	io.Copy(w, f)
}

func Serve() {
	mux := http.NewServeMux()
	mux.Handle("/table", routes)
	mux.HandleFunc("/a", refusals)
	mux.HandleFunc("/b", afterOtherHeader)
	mux.HandleFunc("/c", afterSizer)
	mux.HandleFunc("/d", afterAdmission)
	mux.HandleFunc("/e", numberIsNeverEmpty)
	mux.HandleFunc("/f", numberByFmt)
	mux.HandleFunc("/g", statusFirst)
	mux.HandleFunc("/h", noFurtherHeaders)
	mux.HandleFunc("/i", furtherHeaders)
	mux.HandleFunc("/j", headerOfRequest)
	mux.HandleFunc("/k", encodedHasNoLength)
	mux.HandleFunc("/l", lengthBeforeRefusals)
	mux.HandleFunc("/m", afterClientCall)
	mux.HandleFunc("/n", afterPrefixedKeys)
	mux.HandleFunc("/o", afterLikelyKey)
	mux.HandleFunc("/p", sizedIfAnyIsLeft)
	http.ListenAndServe("", mux)
}
