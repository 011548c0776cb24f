// Package logged uses chi's logger, which picks a wrapper by what the writer can do, and so keeps sendfile.
package logged

import (
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

const addr = "127.0.0.1:0"

type recorder struct{ http.ResponseWriter }

func overJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(recorder{w}, r) })
}

func overFiles(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(recorder{w}, r) // want `hidden: recorder has no ReadFrom.*http.ServeFile.*sendfile`
	})
}

func Default() {
	r := chi.NewRouter()
	r.Use(middleware.Logger, middleware.Recoverer)
	r.With(overJSON).Get("/data", http.NotFound)
	r.Handle("/*", http.FileServer(http.Dir(".")))
	http.ListenAndServe(addr, r)
}

func Custom() {
	r := chi.NewRouter()
	r.Use(middleware.RequestLogger(new(middleware.DefaultLogFormatter)))
	r.With(overJSON).Get("/data", http.NotFound)
	r.Handle("/*", http.FileServer(http.Dir(".")))
	http.ListenAndServe(addr, r)
}

func Beneath() {
	r := chi.NewRouter()
	r.Use(overFiles, middleware.Logger)
	r.Get("/big", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") })
	http.ListenAndServe(addr, r)
}
