// Package length_by_middleware has a middleware set Content-Length for the
// handler that copies.
//
//golden:kernel=sendfile
package length_by_middleware

import (
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/rig"
)

func sized(n int64, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Content-Length"] = []string{strconv.FormatInt(n, 10)}
		next(w, r)
	}
}

func Run(e rig.Env) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{name}", sized(e.Size, func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		io.Copy(w, f)
	}))
	return http.ListenAndServe(e.HTTP, mux)
}
