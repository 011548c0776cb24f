// Package copychunked copies a file to the ResponseWriter without a
// Content-Length. The reply is chunked, and chunks are framed in memory.
//
//golden:kernel=none fix=unsafe
package copychunked

import (
	"fmt"
	"io"
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		fmt.Println(io.Copy(w, f)) // want `chunked: .*no Content-Length.*sendfile`
	}))
}
