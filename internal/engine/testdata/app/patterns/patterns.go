// Package patterns has middleware that wraps only some requests.
package patterns

import (
	"net/http"
	"strings"
)

type recorder struct{ http.ResponseWriter }

func files() http.Handler { return http.FileServer(http.Dir(".")) }

func routes(filesAt string) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/", func(http.ResponseWriter, *http.Request) {})
	mux.Handle(filesAt, files())
	return mux
}

func SkipsProbes() {
	mux := routes("/")
	http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/healthz" {
			w = recorder{w} // want `hidden: recorder`
		}
		mux.ServeHTTP(w, r)
	}))
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// The files are on every path, but a more specific route takes the wrapped ones.
func WrapsSibling() {
	mux := routes("/")
	http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isAPI(r) {
			w = recorder{w}
		}
		mux.ServeHTTP(w, r)
	}))
}

func WrapsSomeFiles() {
	mux := routes("/static/")
	http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/static/video/") {
			w = recorder{w} // want `hidden: recorder`
		}
		mux.ServeHTTP(w, r)
	}))
}

// The inner pattern is relative, and says nothing of the whole path.
func WrapsMount() {
	mux := http.NewServeMux()
	mux.Handle("/v1/", http.StripPrefix("/v1", routes("/static/")))
	http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			w = recorder{w} // want `hidden: recorder`
		}
		mux.ServeHTTP(w, r)
	}))
}

func WrapsGets() {
	mux := routes("GET /static/")
	http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodGet:
			w = recorder{w} // want `hidden: recorder`
		case http.MethodPut:
			w = &recorder{w}
		}
		mux.ServeHTTP(w, r)
	}))
}
