// Package lengthsettoolate sets Content-Length after WriteHeader, when the
// header is already fixed. The reply is chunked all the same.
//
//golden:kernel=none
package lengthsettoolate

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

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
		w.WriteHeader(http.StatusOK)
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		fmt.Println(io.Copy(w, f)) // want `chunked: .*no Content-Length.*sendfile`
	}))
}
