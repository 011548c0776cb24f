// Package servefilefs answers with http.ServeFileFS on os.DirFS. Unlike
// http.ServeFile, it opens the file through the http.FS adapter.
//
//golden:kernel=none
package servefilefs

import (
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	assets := os.DirFS(e.Dir)
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "payload.bin") // want `hidden: the file type of http.FS hides the .*sendfile`
	}))
}
