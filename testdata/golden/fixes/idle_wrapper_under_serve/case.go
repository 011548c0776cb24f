// Package idle_wrapper_under_serve serves a file through a wrapper that adds
// nothing. Under a limit, only dropping it helps.
//
//golden:kernel=none fix=yes
package idle_wrapper_under_serve

import (
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

type asset struct {
	io.ReadSeeker
	kind string
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "payload.bin", time.Time{}, asset{f, "binary"}) // want `asset hides the file`
	}))
}
