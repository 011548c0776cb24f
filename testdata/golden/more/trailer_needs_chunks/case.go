// Package trailer_needs_chunks sends a trailer after the file, so the reply
// has to be chunked.
//
//golden:kernel=none
package trailer_needs_chunks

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
		w.Header().Set("Trailer", "X-Sent")
		n, _ := io.Copy(w, f)
		w.Header().Set("X-Sent", fmt.Sprint(n))
	}))
}
