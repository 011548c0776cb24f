package routers

import (
	"encoding/json"
	"net/http"

	"github.com/go-chi/chi/v5"
)

func file(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") }
func data(w http.ResponseWriter, r *http.Request) { json.NewEncoder(w).Encode(1) }

func chiOverFiles(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(&recorder{ResponseWriter: w}, r) // want `hidden: \*recorder has no ReadFrom.*http.ServeFile.*sendfile`
	})
}

func chiOverJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(&recorder{ResponseWriter: w}, r)
	})
}

func ChiNested() {
	r := chi.NewRouter()
	r.Use(chiOverFiles)
	r.Get("/data", data)
	r.Route("/static", func(r chi.Router) { r.Get("/big", file) })
	http.ListenAndServe(addr, r)
}

func ChiApart() {
	r := chi.NewRouter()
	r.Route("/api", func(r chi.Router) {
		r.Use(chiOverJSON)
		r.Get("/data", data)
	})
	r.With(chiOverJSON).Get("/more", data)
	r.Get("/big", file)
	http.ListenAndServe(addr, r)
}
