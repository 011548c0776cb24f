// Package gorilla has a recorder on each subrouter. Only the one that serves a file is reported.
package gorilla

import (
	"net/http"

	"github.com/gorilla/mux"
)

type recorder struct{ http.ResponseWriter }

func overJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(recorder{w}, r) })
}

func overFiles(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(recorder{w}, r) // want `hidden: recorder has no ReadFrom.*http.ServeFile.*sendfile`
	})
}

func Serve() {
	r := mux.NewRouter()
	api := r.PathPrefix("/api").Subrouter()
	api.Use(overJSON)
	api.HandleFunc("/data", http.NotFound)
	static := r.PathPrefix("/static").Subrouter()
	static.Use(overFiles)
	static.HandleFunc("/big", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") })
	r.PathPrefix("/").Handler(http.FileServer(http.Dir(".")))
	http.ListenAndServe("127.0.0.1:0", r)
}
