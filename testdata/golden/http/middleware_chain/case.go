// Package middleware_chain serves files from a ServeMux behind a middleware
// chain from another package, whose access log hides the ResponseWriter's
// ReadFrom.
//
//golden:kernel=none
package middleware_chain

import (
	"fmt"
	"net/http"

	"golden/http/middleware_chain/middleware"
	"golden/rig"
)

func Run(e rig.Env) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "ok")
	})
	mux.Handle("GET /", http.FileServer(http.Dir(e.Dir)))
	return http.ListenAndServe(e.HTTP, middleware.Chain(mux, middleware.NoSniff, middleware.AccessLog))
}
