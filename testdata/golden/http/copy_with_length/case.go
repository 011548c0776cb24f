// Package copywithlength sets Content-Length and copies a file to the
// ResponseWriter, whose ReadFrom hands it to the connection.
//
//golden:kernel=sendfile
package copywithlength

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
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		fmt.Println(io.Copy(w, f))
	}))
}
